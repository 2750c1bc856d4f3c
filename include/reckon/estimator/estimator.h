#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "reckon/checkpoint/warm_start.h"
#include "reckon/data/nest_iterator.h"
#include "reckon/estimator/hooks.h"
#include "reckon/estimator/model_fn.h"
#include "reckon/estimator/run_config.h"
#include "reckon/saved_model/receiver.h"

namespace reckon {

/// Nothing, WarmStartSettings, or a checkpoint or model folder from which to load all trainable variables.
struct WarmStartFrom {
  WarmStartFrom() = default;
  /// A string or a std::filesystem::path. An empty one is nothing.
  template <std::convertible_to<std::string> Path>
  WarmStartFrom(const Path& checkpoint) {
    if (std::string path = checkpoint; !path.empty()) settings = {std::move(path)};
  }
  /// As `latest_checkpoint` returns it.
  WarmStartFrom(const std::optional<std::string>& checkpoint) : WarmStartFrom(checkpoint.value_or("")) {}
  WarmStartFrom(WarmStartSettings chosen) : settings(std::move(chosen)) {}

  std::optional<WarmStartSettings> settings;
};

struct EstimatorOptions {
  /// For checkpoints and event files. Empty: the config's, or TF_CONFIG's, or else a new temporary folder, which is not
  /// removed.
  std::string model_dir;
  RunConfig config;
  HParams params;
  WarmStartFrom warm_start_from;  ///< Used only when training starts in a folder without a checkpoint.
};

struct TrainOptions {
  Hooks hooks;
  /// Set at most one of these two. With neither, training ends with the input.
  std::optional<int64_t> steps = std::nullopt;      ///< To add to those already trained.
  std::optional<int64_t> max_steps = std::nullopt;  ///< A total over all calls on this model folder.
  Listeners saving_listeners;
  /// Go on from the input position in the checkpoint, even if the call that saved it finished or had fewer epochs.
  /// Otherwise the input starts anew, as in TF, unless a crash or a hook other than StopAtStepHook cut that call short
  /// with input left. Either way another pipeline, or other files, start from the beginning of their first epoch.
  bool continue_input = false;
};

struct TrainResult {
  int64_t global_step = 0;
  int64_t steps = 0;     ///< Run by this call.
  int64_t examples = 0;  ///< In those steps.
  double seconds = 0;    ///< Spent on those steps and their input, without start-up and checkpoints.
  bool stopped = false;  ///< A hook or a listener ended the call.
};

struct EvaluateOptions {
  std::optional<int64_t> steps = std::nullopt;  ///< Unset: until the input ends.
  Hooks hooks;
  std::string checkpoint_path;  ///< Empty: the newest.
  std::string name;             ///< The event file goes to "eval_NAME" in the model folder; without a name, to "eval".
};

struct EvaluateResult {
  /// The model's scalar metrics, and "loss": the mean of the batches' losses.
  std::map<std::string, double> metrics;
  int64_t global_step = 0;
  int64_t examples = 0;
  /// The other metrics, such as a confusion matrix. One that is a summary also goes to the event file.
  std::map<std::string, Tensor> tensors;

  /// Throws NotFound, naming the metrics that there are.
  [[nodiscard]] double at(const std::string& name) const;
};

struct PredictOptions {
  std::vector<std::string> predict_keys;      ///< Empty: all of them.
  Hooks hooks;                                ///< Their `end` is called only if the iteration reaches the end.
  std::string checkpoint_path;                ///< Empty: the newest.
  bool yield_single_examples = true;          ///< False: whole batches, which is faster.
  std::vector<std::string> forward_features;  ///< Features to copy into the predictions, such as a row's key.
};

struct ExportOptions {
  /// Files to copy into the export's folder "assets.extra": from a path there to the file's own.
  std::map<std::string, std::string> assets_extra;
  std::string checkpoint_path;  ///< Empty: the newest.
  /// More files for that folder: from a path there to the file's contents.
  std::map<std::string, std::string> assets_extra_contents;
  /// More ways in. The model is built again on each, and its PredictOutputs become signatures named "NAME:KEY".
  /// Names that start with a dot are for Reckon's own use.
  std::map<std::string, ServingInputReceiverFn> other_receivers;
};

/// A range that does nothing until it is iterated, and then runs one batch at a time.
class Predictions {
 public:
  explicit Predictions(std::function<NestIterator()> start) : start_(std::move(start)) {}

  [[nodiscard]] NestIterator begin() const { return start_(); }
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }

 private:
  std::function<NestIterator()> start_;
};

struct EstimatorState;

/// Trains, evaluates and predicts with the model that a function builds. The model lives in its folder: each call
/// starts from the newest whole checkpoint there, whoever wrote it. Copies are the same estimator.
///
/// A checkpoint of another model throws FailedPrecondition, and empty input InvalidArgument. `evaluate` and `predict`
/// throw NotFound without a checkpoint, and may run on several threads at once.
class Estimator {
 public:
  explicit Estimator(ModelFn model_fn, EstimatorOptions options = {});

  /// On SIGINT or SIGTERM it saves and ends the process, unless the program handles or ignores that signal. On bad
  /// input it saves the steps before, and throws. Divergence throws NanLossDuringTraining, and weights that are not
  /// finite are never saved. Throws FailedPrecondition if another call, in any process, is training in the folder.
  TrainResult train(const InputFn& input_fn, const TrainOptions& options = {}) const;

  /// Throws InvalidArgument if a hook stops it before the first batch.
  EvaluateResult evaluate(const InputFn& input_fn, const EvaluateOptions& options = {}) const;

  /// One result for each example, in order. The weights stay in memory between calls, until the checkpoint changes.
  [[nodiscard]] Predictions predict(InputFn input_fn, PredictOptions options = {}) const;

  /// Writes a SavedModel, which a Predictor, `reckon serve`, TensorFlow and TF Serving can load, and returns its path:
  /// a new folder in `export_dir_base`, named by the time in seconds. It appears whole or not at all. Throws
  /// Unimplemented, naming the op, if the model calls a host function or an Op of your own, or changes a variable.
  std::string export_saved_model(const std::string& export_dir_base,
                                 const ServingInputReceiverFn& serving_input_receiver_fn,
                                 const ExportOptions& options = {}) const;

  [[nodiscard]] const std::string& model_dir() const;
  [[nodiscard]] const RunConfig& config() const;
  [[nodiscard]] const HParams& params() const;
  [[nodiscard]] const ModelFn& model_fn() const;
  /// Where the evaluations of that name write their events.
  [[nodiscard]] std::string eval_dir(const std::string& name = "") const;
  [[nodiscard]] std::optional<std::string> latest_checkpoint() const;
  /// Both read the newest checkpoint.
  [[nodiscard]] std::vector<std::string> get_variable_names() const;
  [[nodiscard]] Tensor get_variable_value(const std::string& name) const;

  /// Opaque outside the library.
  [[nodiscard]] EstimatorState& state() const { return *state_; }

 private:
  std::shared_ptr<EstimatorState> state_;
};

/// An estimator with the same folder and model, whose evaluations also have the metrics of `metric_fn`. Those replace
/// any of the same name. `predictions` is what the model function returns in Mode::kEval.
Estimator add_metrics(
    const Estimator& estimator,
    std::function<Metrics(const Nest& features, const Nest& labels, const Nest& predictions)> metric_fn);
Estimator add_metrics(const Estimator& estimator,
                      std::function<Metrics(const Nest& labels, const Nest& predictions)> metric_fn);

}  // namespace reckon
