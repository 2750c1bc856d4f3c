#pragma once

#include "reckon/estimator/exporter.h"

namespace reckon {

/// "export/NAME" in the model folder.
std::string export_folder(const std::string& model_dir, const std::string& name);

/// The exporters of one run of training. It borrows its arguments.
class Exporting {
 public:
  /// Checks them, and lets each begin.
  Exporting(const Estimator& estimator, const Exporters& exporters, const std::string& eval_name);

  void offer(const std::string& checkpoint, const EvaluateResult& result, bool is_final);

  /// What each has made of the latest checkpoint.
  [[nodiscard]] const std::vector<std::optional<std::string>>& results() const { return results_; }

 private:
  const Estimator& estimator_;
  const Exporters& exporters_;
  std::string checkpoint_;
  std::vector<std::optional<std::string>> results_;
};

}  // namespace reckon
