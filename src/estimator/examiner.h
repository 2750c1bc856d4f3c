#pragma once

#include <optional>

#include "estimator/best_folder.h"
#include "estimator/evaluation.h"
#include "estimator/exporting.h"
#include "reckon/estimator/training.h"

namespace reckon {

/// What train_and_evaluate does with a checkpoint that is due: it evaluates it, ranks it and offers it to the
/// exporters.
class Examiner {
 public:
  enum class Occasion : uint8_t {
    kTraining,
    kEnd,
    kRepeat,  ///< The end, at a step that an earlier call has evaluated.
    kCount,
  };

  struct Findings {
    EvaluateResult result;
    std::string checkpoint;
    std::vector<std::optional<std::string>> exports;
    bool has_exported_final = false;
  };

  /// It is about the newest checkpoint.
  struct Order {
    Occasion occasion = Occasion::kTraining;
    /// Set if that has been evaluated and has since turned out to be the last, so that only the final export is left.
    std::optional<Findings> known = std::nullopt;
  };

  /// It borrows its arguments, and reads what the model folder has ranked and exported so far.
  Examiner(const Estimator& estimator, const EvalSpec& spec);

  /// A graph that is built early, for the names of its metrics, serves the first evaluation.
  Evaluation& next_evaluation();

  /// `ends_training` hears of a new result before the exporters do.
  Findings carry_out(const Order& order, FunctionRef<bool(const EvaluateResult&)> ends_training);

 private:
  Findings export_known(Findings findings);

  const Estimator& estimator_;
  const EvalSpec& spec_;
  Exporting exporting_;
  std::optional<Evaluation> evaluation_;
  std::optional<BestFolder> best_;
  bool is_first_ = true;
};

}  // namespace reckon
