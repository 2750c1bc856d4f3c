#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reckon/data/nest_iterator.h"
#include "reckon/estimator/hook.h"
#include "reckon/estimator/model_fn.h"
#include "reckon/estimator/run_config.h"

namespace reckon {

struct EstimatorOptions {
  std::string model_dir;  ///< For checkpoints and event files. Empty: a new temporary folder, which is not removed.
  RunConfig config;
  HParams params;
};

struct TrainOptions {
  Hooks hooks;
  /// Set at most one of these two. With neither, training ends with the input.
  std::optional<int64_t> steps = std::nullopt;      ///< To add to those already trained.
  std::optional<int64_t> max_steps = std::nullopt;  ///< A total over all calls on this model folder.
  /// Go on from the input position in the checkpoint, even if the call that saved it finished. Otherwise the input
  /// starts anew, as in TF, unless a crash or a hook cut that call short and the pipeline is the same.
  bool continue_input = false;
};

struct TrainResult {
  int64_t global_step = 0;
  int64_t steps = 0;     ///< Run by this call.
  int64_t examples = 0;  ///< In those steps.
  double seconds = 0;    ///< Spent on those steps and their input, without start-up and checkpoints.
};

struct EvaluateOptions {
  std::optional<int64_t> steps = std::nullopt;  ///< Unset: until the input ends.
  Hooks hooks;
  std::string checkpoint_path;  ///< Empty: the newest.
  std::string name;             ///< The event file goes to "eval_NAME" in the model folder; without a name, to "eval".
};

struct EvaluateResult {
  /// The model's metrics, and "loss": the mean of the batches' losses.
  std::map<std::string, double> metrics;
  int64_t global_step = 0;
  int64_t examples = 0;

  /// Throws NotFound, naming the metrics that there are.
  [[nodiscard]] double at(const std::string& name) const;
};

struct PredictOptions {
  std::vector<std::string> predict_keys;      ///< Empty: all of them.
  std::string checkpoint_path;                ///< Empty: the newest.
  bool yield_single_examples = true;          ///< False: whole batches, which is faster.
  std::vector<std::string> forward_features;  ///< Features to copy into the predictions, such as a row's key.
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

/// Trains, evaluates and predicts with the model that a function builds. The model lives in its folder: each call
/// starts from the newest checkpoint there, whoever wrote it. Copies are the same estimator.
///
/// A checkpoint of another model throws FailedPrecondition, and empty input InvalidArgument. `evaluate` and `predict`
/// throw NotFound without a checkpoint, and may run on several threads at once.
class Estimator {
 public:
  explicit Estimator(ModelFn model_fn, EstimatorOptions options = {});

  /// Throws NanLossDuringTraining if training diverges, and never saves weights that are not finite. If the input
  /// turns out bad, it saves the steps before that and then throws. Throws FailedPrecondition if another call, in any
  /// process, is training in the folder.
  TrainResult train(const InputFn& input_fn, const TrainOptions& options = {}) const;

  EvaluateResult evaluate(const InputFn& input_fn, const EvaluateOptions& options = {}) const;

  /// One result for each example, in order. The weights stay in memory between calls, until the checkpoint changes.
  [[nodiscard]] Predictions predict(InputFn input_fn, PredictOptions options = {}) const;

  [[nodiscard]] const std::string& model_dir() const;
  [[nodiscard]] const RunConfig& config() const;
  [[nodiscard]] std::optional<std::string> latest_checkpoint() const;
  /// Both read the newest checkpoint.
  [[nodiscard]] std::vector<std::string> get_variable_names() const;
  [[nodiscard]] Tensor get_variable_value(const std::string& name) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace reckon
