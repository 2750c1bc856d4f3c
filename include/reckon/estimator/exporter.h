// Exporters write SavedModels as train_and_evaluate goes, each into "export/NAME" in the model folder.
//   {.input_fn = test, .exporters = {BestExporter("best", receiver_fn), FinalExporter("final", receiver_fn)}}
// The ready-made ones are cheap handles. Each export notes what it was made from, so they do the same after a restart
// or a kill as without one, and never repeat their newest export. Their constructors throw InvalidArgument.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "reckon/estimator/estimator.h"

namespace reckon {

class Exporter {
 public:
  virtual ~Exporter() = default;

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Before training, which may not have a checkpoint yet: the place to throw what an export would throw later.
  virtual void begin(const Estimator& /*estimator*/, const std::string& /*export_path*/,
                     const std::string& /*eval_name*/) {}

  /// TF's `export`. May export the checkpoint into a new folder in `export_path`, and then returns that.
  /// The last call has `is_the_final_export`, however training ends. A checkpoint comes again if a hook stops training
  /// just after its evaluation, if the run is killed before that is recorded, and if a finished run is started again.
  virtual std::optional<std::string> export_model(const Estimator& estimator, const std::string& export_path,
                                                  const std::string& checkpoint_path, const EvaluateResult& eval_result,
                                                  bool is_the_final_export) = 0;

 protected:
  /// `name` must do as a folder's.
  explicit Exporter(std::string name);

 private:
  std::string name_;
};

/// One exporter, or a list of them with different names.
struct Exporters : std::vector<Shared<Exporter>> {
  using std::vector<Shared<Exporter>>::vector;
  Exporters(std::vector<Shared<Exporter>> all) : vector(std::move(all)) {}
  template <std::convertible_to<Shared<Exporter>> One>
  Exporters(One&& one) : vector{Shared<Exporter>(std::forward<One>(one))} {}
};

/// Whether the current evaluation beats the best one. Both have `metrics` and `global_step`.
using CompareFn =
    std::function<bool(const EvaluateResult& best_eval_result, const EvaluateResult& current_eval_result)>;

struct BestExporterOptions {
  CompareFn compare_fn;                             ///< Unset: a lower "loss" is better.
  std::map<std::string, std::string> assets_extra;  ///< As in ExportOptions, like the last two.
  std::optional<int64_t> exports_to_keep = 5;       ///< The newest stay. Unset: all.
  std::map<std::string, std::string> assets_extra_contents;
  std::map<std::string, ServingInputReceiverFn> other_receivers;
};

/// Exports a checkpoint whose evaluation beats that of its newest export, which is therefore always the best. NaN beats
/// nothing. Throws FailedPrecondition if its folder was filled from an evaluation of another name.
class BestExporter : public Shared<Exporter> {
 public:
  BestExporter(std::string name, ServingInputReceiverFn serving_input_receiver_fn, BestExporterOptions options = {});
};

/// As in BestExporterOptions.
struct LatestExporterOptions {
  std::map<std::string, std::string> assets_extra;
  std::optional<int64_t> exports_to_keep = 5;
  std::map<std::string, std::string> assets_extra_contents;
  std::map<std::string, ServingInputReceiverFn> other_receivers;
};

/// Exports each checkpoint that is evaluated.
class LatestExporter : public Shared<Exporter> {
 public:
  LatestExporter(std::string name, ServingInputReceiverFn serving_input_receiver_fn,
                 LatestExporterOptions options = {});
};

/// As in ExportOptions.
struct FinalExporterOptions {
  std::map<std::string, std::string> assets_extra;
  std::map<std::string, std::string> assets_extra_contents;
  std::map<std::string, ServingInputReceiverFn> other_receivers;
};

/// Exports the checkpoint at which training ends, whether at `max_steps`, with its input or early. It removes none.
class FinalExporter : public Shared<Exporter> {
 public:
  FinalExporter(std::string name, ServingInputReceiverFn serving_input_receiver_fn, FinalExporterOptions options = {});
};

}  // namespace reckon
