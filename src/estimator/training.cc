#include "reckon/estimator/training.h"

#include <algorithm>

#include "checkpoint/training_state.h"
#include "estimator/best_folder.h"
#include "estimator/evaluation.h"
#include "estimator/exporting.h"
#include "estimator/stopping_hook.h"
#include "estimator/take_part.h"

namespace reckon {
namespace {

// Evaluates the checkpoints that are due, as they are saved.
class Evaluator : public CheckpointSaverListener {
 public:
  Evaluator(const Estimator& estimator, const EvalSpec& spec)
      : estimator_(estimator),
        spec_(spec),
        exporting_(estimator, spec.exporters, spec.name),
        history_(read_history(estimator.eval_dir(spec.name))) {
    if (spec.keep_best.metric.empty()) return;
    next_evaluation().expect_metric("keep_best", spec.keep_best.metric);
    is_watched_ = true;
    best_.emplace(estimator.model_dir(), spec.name, spec.keep_best);
  }
  ~Evaluator() override {
    for (StoppingHook* hook : followers_) hook->unfollow();
  }
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  void add_follower(StoppingHook& hook) {
    followers_.push_back(&hook);
    if (const auto metric = hook.follow(estimator_.eval_dir(spec_.name), history_)) {
      next_evaluation().expect_metric("Early stopping", *metric);
      metric_followers_.push_back(&hook);
      is_watched_ = true;
    }
  }

  bool after_save(Session&, int64_t global_step) override {
    const bool is_start = std::exchange(is_first_save_, false);
    if (is_start && spec_.start_delay_secs == 0) next_evaluation().check_input();
    if (is_start && !was_cut_short(global_step)) return false;
    tell_of_throttling();
    if (!is_due(global_step)) {
      if (!spec_.every_steps && !results_.empty()) throttled_step_ = global_step;
      return false;
    }
    evaluate(Occasion::kTraining);
    estimator_.state().forget_weights();  // Training has its own copy.
    bool should_stop = false;
    for (StoppingHook* hook : followers_) {
      if (hook->after_evaluation(global_step)) should_stop = true;
    }
    return should_stop;
  }

  // `finish` takes this one, when the training session no longer fills the memory.
  void after_last_save(Session&, int64_t) override { tell_of_throttling(); }

  TrainAndEvaluateResult finish(const TrainResult& training) {
    if (results_.empty() || results_.back().global_step != training.global_step) {
      evaluate(training.steps == 0 && history_.contains(training.global_step) ? Occasion::kRepeat : Occasion::kEnd);
    } else if (!exporting_.has_finished()) {
      exporting_.offer(checkpoint_, results_.back(), /*is_final=*/true);
    }
    return {results_.back(), std::move(results_), training, exporting_.results()};
  }

 private:
  enum class Occasion { kTraining, kEnd, kRepeat };

  [[nodiscard]] bool is_due(int64_t global_step) const {
    if (spec_.every_steps) return global_step % *spec_.every_steps == 0;
    return seconds_since(started_) >= (results_.empty() ? spec_.start_delay_secs : spec_.throttle_secs);
  }

  // It waits for the next save, since a checkpoint that turns out to be the final one is evaluated after all.
  void tell_of_throttling() {
    if (!throttled_step_ || !is_watched_ || std::exchange(has_told_, true)) return;
    notice(
        "throttle_secs is {}, so step {} was not evaluated, and early stopping and keep_best see only some of the "
        "checkpoints. Set it to 0, or set every_steps.",
        spec_.throttle_secs, *throttled_step_);
  }

  // Whether the run that saved the checkpoint would have evaluated it, had it gone on. One that it saved only because
  // it was stopped must not count, or each restart would use up the patience of early stopping.
  [[nodiscard]] bool was_cut_short(int64_t global_step) const {
    const int64_t period = spec_.every_steps.value_or(estimator_.config().save_checkpoints_steps.value_or(0));
    if (global_step == 0 || period == 0 || global_step % period != 0 || history_.contains(global_step)) return false;
    const std::optional<TrainingState> state = read_training_state(estimator_.state().resolve(""), /*notices=*/false);
    return state && !state->finished;
  }

  // A graph that was built early, for the names of its metrics, serves the first evaluation.
  Evaluation& next_evaluation() {
    if (!evaluation_) {
      evaluation_.emplace(estimator_, spec_.input_fn,
                          EvaluateOptions{.steps = spec_.steps, .hooks = spec_.hooks, .name = spec_.name});
    }
    return *evaluation_;
  }

  void evaluate(Occasion occasion) {
    started_ = Clock::now();
    Evaluation& evaluation = next_evaluation();
    const EvaluateResult& result = results_.emplace_back(evaluation.run());
    if (results_.size() == 1 && spec_.steps == EvalSpec::kDefaultSteps && evaluation.has_input_left()) {
      notice(
          "Each evaluation stops after {} batches, {} examples, and the input has more. To use all of it, set steps "
          "to std::nullopt, or in a job to null.",
          EvalSpec::kDefaultSteps, result.examples);
    }
    checkpoint_ = evaluation.checkpoint();
    for (const auto& [name, value] : result.metrics) history_[result.global_step][name] = static_cast<float>(value);
    // A repeat may be on other rows, and must not push out a checkpoint that was ranked on the old ones.
    if (best_ && (occasion != Occasion::kRepeat || best_->is_empty())) {
      best_->offer(checkpoint_, result.global_step, result.at(spec_.keep_best.metric));
    }
    const auto stops = [&](StoppingHook* hook) { return hook->after_evaluation(result.global_step); };
    exporting_.offer(checkpoint_, result,
                     /*is_final=*/occasion != Occasion::kTraining || std::ranges::any_of(metric_followers_, stops));
    // The record comes last: without it, a restart does all this again.
    evaluation.record(result);
    evaluation_.reset();
    if (spec_.on_evaluation) spec_.on_evaluation(result);
  }

  const Estimator& estimator_;
  const EvalSpec& spec_;
  Exporting exporting_;
  History history_;
  std::optional<Evaluation> evaluation_;
  std::optional<BestFolder> best_;
  std::vector<StoppingHook*> followers_;
  std::vector<StoppingHook*> metric_followers_;  // Those that go by history_.
  std::vector<EvaluateResult> results_;
  std::string checkpoint_;                    // Of the latest result.
  Clock::time_point started_ = Clock::now();  // Of the call, and then of the latest evaluation.
  bool is_first_save_ = true;
  bool is_watched_ = false;  // By early stopping or keep_best.
  std::optional<int64_t> throttled_step_;
  bool has_told_ = false;
};

void check_specs(const TrainSpec& train_spec, const EvalSpec& eval_spec) {
  if (!train_spec.input_fn) fail("The TrainSpec needs an input_fn.");
  if (!eval_spec.input_fn) fail("The EvalSpec needs an input_fn.");
  expect_at_least_one("max_steps", train_spec.max_steps);
  expect_at_least_one("steps", eval_spec.steps);
  expect_at_least_one("every_steps", eval_spec.every_steps);
  expect_not_negative("start_delay_secs", eval_spec.start_delay_secs);
  expect_not_negative("throttle_secs", eval_spec.throttle_secs);
}

TrainAndEvaluateResult do_part(const Estimator& estimator, const TrainSpec& train_spec, const EvalSpec& eval_spec,
                               const Strategy& strategy) {
  TrainOptions options{.hooks = train_spec.hooks,
                       .max_steps = train_spec.max_steps,
                       .saving_listeners = train_spec.saving_listeners,
                       .continue_input = true};
  const auto train = [&] {
    return train_model(estimator.state(), train_spec.input_fn, options, strategy,
                       {.aligns_period = true, .every = eval_spec.every_steps});
  };
  if (!strategy.is_chief()) return {.training = train()};

  Evaluator evaluator(estimator, eval_spec);
  for (const Shared<Hook>& hook : train_spec.hooks) {
    if (StoppingHook* stopping = as_stopping_hook(hook)) evaluator.add_follower(*stopping);
  }
  options.saving_listeners.emplace_back(&evaluator);
  return evaluator.finish(train());
}

}  // namespace

TrainAndEvaluateResult train_and_evaluate(const Estimator& estimator, const TrainSpec& train_spec,
                                          const EvalSpec& eval_spec) {
  check_specs(train_spec, eval_spec);
  TrainAndEvaluateResult result;
  take_part(estimator.config(), {.max_steps = train_spec.max_steps},
            [&](const Strategy& strategy) { result = do_part(estimator, train_spec, eval_spec, strategy); });
  return result;
}

Experiment::Experiment(Estimator estimator, InputFn train_input_fn, InputFn eval_input_fn,
                       std::optional<int64_t> eval_steps, ExperimentOptions options)
    : estimator_(std::move(estimator)),
      train_spec_{std::move(train_input_fn), options.train_steps, std::move(options.train_hooks)},
      eval_spec_{.input_fn = std::move(eval_input_fn),
                 .steps = eval_steps,
                 .hooks = std::move(options.eval_hooks),
                 .exporters = std::move(options.exporters),
                 .throttle_secs = 0,
                 .every_steps = options.eval_every_steps,
                 .keep_best = std::move(options.keep_best)} {
  check_specs(train_spec_, eval_spec_);
  estimator_.state().adopt_environment();
}

}  // namespace reckon
