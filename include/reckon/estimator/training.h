#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "reckon/estimator/best_checkpoints.h"
#include "reckon/estimator/estimator.h"
#include "reckon/estimator/exporter.h"

namespace reckon {

struct TrainSpec {
  InputFn input_fn;
  std::optional<int64_t> max_steps = std::nullopt;  ///< A total over all runs. Unset: until the input ends.
  Hooks hooks;
  Listeners saving_listeners;
};

struct EvalSpec {
  static constexpr int64_t kDefaultSteps = 100;

  InputFn input_fn;
  /// Batches in each evaluation. Unset: until the input ends. A notice says if the default leaves input unread.
  std::optional<int64_t> steps = kDefaultSteps;
  std::string name;
  Hooks hooks;
  Exporters exporters;  ///< Each gets its turn after each evaluation.
  /// A checkpoint is not evaluated this soon after the start of the call, or after the start of the last evaluation.
  /// Without a delay, the first evaluation's first batch is read before the first step, so that bad input is found
  /// then.
  double start_delay_secs = 0;
  double throttle_secs = 600;
  /// In place of those two: saves and evaluates at each multiple of this global step, and at no other checkpoint.
  std::optional<int64_t> every_steps = std::nullopt;
  KeepBest keep_best = {.metric = ""};                       ///< By default, none.
  std::function<void(const EvaluateResult&)> on_evaluation;  ///< Called as each one ends.
};

struct TrainAndEvaluateResult {
  EvaluateResult evaluation;            ///< Of the final checkpoint.
  std::vector<EvaluateResult> history;  ///< All evaluations of this call, that one included.
  TrainResult training;
  /// For each exporter, its export of the final checkpoint, if it has made one.
  std::vector<std::optional<std::string>> export_results;
};

/// Trains, and pauses at checkpoints to evaluate them. The training session and its input stay as they are meanwhile.
/// The final checkpoint is always evaluated, even if there was nothing left to train; but the best checkpoints are not
/// ranked again for a step that an earlier call has evaluated.
///
/// Another call goes on as with TrainOptions::continue_input, and says so if the input has already ended. Checkpoints
/// fall on multiples of `save_checkpoints_steps`, and an evaluation that was cut short at one of those, or of
/// `every_steps`, is made up for first. So a crash does not change which steps are evaluated.
TrainAndEvaluateResult train_and_evaluate(const Estimator& estimator, const TrainSpec& train_spec,
                                          const EvalSpec& eval_spec);

struct ExperimentOptions {
  std::optional<int64_t> train_steps = std::nullopt;  ///< A total over all runs. Unset: until the input ends.
  Hooks train_hooks;
  Hooks eval_hooks;
  std::optional<int64_t> eval_every_steps = std::nullopt;  ///< Unset: at each checkpoint.
  KeepBest keep_best = {.metric = ""};
  Exporters exporters;
};

/// train_and_evaluate for a program that a platform runs. Where the estimator was given no folder or no checkpoint
/// period, the constructor gives it, and all its copies, those of RunConfig::with_environment.
///   Experiment(estimator, train_input_fn, eval_input_fn, 10).run();
class Experiment {
 public:
  Experiment(Estimator estimator, InputFn train_input_fn, InputFn eval_input_fn,
             std::optional<int64_t> eval_steps = EvalSpec::kDefaultSteps, ExperimentOptions options = {});

  TrainAndEvaluateResult run() const { return train_and_evaluate(estimator_, train_spec_, eval_spec_); }

  [[nodiscard]] const Estimator& estimator() const { return estimator_; }

 private:
  Estimator estimator_;
  TrainSpec train_spec_;
  EvalSpec eval_spec_;
};

}  // namespace reckon
