#include "estimator/eval_schedule.h"

#include "checkpoint/training_state.h"

namespace reckon {

EvalSchedule::EvalSchedule(const Estimator& estimator, const EvalSpec& spec, Membership* membership)
    : estimator_(estimator),
      spec_(spec),
      membership_(membership),
      history_(read_history(estimator.eval_dir(spec.name))) {
  if (membership != nullptr) task_.emplace(*membership);
  if (membership == nullptr || !membership->task().lists_evaluator) examiner_.emplace(estimator, spec);
}

EvalSchedule::~EvalSchedule() {
  for (StoppingHook* hook : followers_) hook->unfollow();
}

void EvalSchedule::add_follower(StoppingHook& hook) {
  followers_.push_back(&hook);
  if (const auto metric = hook.follow(estimator_.eval_dir(spec_.name), history_)) {
    if (examiner_) examiner_->next_evaluation().expect_metric("Early stopping", *metric);
    metric_followers_.emplace_back(&hook, *metric);
  }
}

// So the checkpoint that is being evaluated is the newest, and rotation cannot take it away.
void EvalSchedule::before_save(Session&, int64_t) { collect(); }

void EvalSchedule::after_write() {
  if (std::exchange(has_checked_input_, true) || has_begun_one_) return;
  if (spec_.start_delay_secs == 0 && !task_) examiner_->next_evaluation().check_input();
}

bool EvalSchedule::after_save(Session&, int64_t global_step) {
  const bool is_start = std::exchange(is_first_save_, false);
  if (is_start && !was_cut_short(global_step)) return false;
  if (should_stop(global_step)) return true;
  tell_of_throttling();
  if (!is_due(global_step)) {
    if (!spec_.every_steps && has_begun_one_) throttled_step_ = global_step;
    return false;
  }
  give({Occasion::kTraining});
  estimator_.state().forget_weights();  // Training has its own copy.
  return should_stop(global_step);
}

TrainAndEvaluateResult EvalSchedule::finish(const TrainResult& training) {
  collect();
  if (results_.empty() || results_.back().global_step != training.global_step) {
    give({training.steps == 0 && history_.contains(training.global_step) ? Occasion::kRepeat : Occasion::kEnd});
  } else if (!latest_.has_exported_final) {
    give({Occasion::kEnd, latest_});
  }
  collect();
  if (results_.empty()) throw Halted();
  return {latest_.result, std::move(results_), training, latest_.exports};
}

bool EvalSchedule::is_due(int64_t global_step) const {
  if (spec_.every_steps) return global_step % *spec_.every_steps == 0;
  return seconds_since(started_) >= (has_begun_one_ ? spec_.throttle_secs : spec_.start_delay_secs);
}

// Whether the run that saved the checkpoint would have evaluated it, had it gone on. One that it saved only because
// it was stopped must not count, or each restart would use up the patience of early stopping.
bool EvalSchedule::was_cut_short(int64_t global_step) const {
  const int64_t period = spec_.every_steps.value_or(estimator_.config().save_checkpoints_steps.value_or(0));
  if (global_step == 0 || period == 0 || global_step % period != 0 || history_.contains(global_step)) return false;
  const std::optional<TrainingState> state = read_training_state(estimator_.state().resolve(""), /*notices=*/false);
  return state && !state->finished;
}

// It waits for the next save, since a checkpoint that turns out to be the final one is evaluated after all.
void EvalSchedule::tell_of_throttling() {
  const bool is_watched = !metric_followers_.empty() || !spec_.keep_best.metric.empty();
  if (!throttled_step_ || !is_watched || std::exchange(has_told_, true)) return;
  notice(
      "throttle_secs is {}, so step {} was not evaluated, and early stopping and keep_best see only some of the "
      "checkpoints. Set it to 0, or set every_steps.",
      spec_.throttle_secs, *throttled_step_);
}

void EvalSchedule::give(const Examiner::Order& order) {
  await_saves(estimator_.model_dir());
  started_ = Clock::now();
  const bool follows_tasks_own = std::exchange(has_begun_one_, true) && !examiner_;
  if (!task_ || !task_->submit(order, follows_tasks_own)) return carry_out(order);
  examiner_.reset();
  pending_ = order;
}

void EvalSchedule::carry_out(const Examiner::Order& order) {
  if (!examiner_) examiner_.emplace(estimator_, spec_);
  latest_ = examiner_->carry_out(order, [&](const EvaluateResult& result) { return hear(result); });
}

void EvalSchedule::collect() {
  if (!pending_) return;
  const Examiner::Order order = *std::exchange(pending_, std::nullopt);
  if (std::optional<Examiner::Findings> findings = task_->collect()) {
    latest_ = std::move(*findings);
    if (!order.known) hear(latest_.result);
  } else if (!membership_->is_interrupted()) {
    notice("The evaluator is gone, so the chief evaluates until it is back.");
    carry_out(order);
  }
}

bool EvalSchedule::hear(const EvaluateResult& result) {
  results_.push_back(result);
  has_news_ = true;
  for (const auto& [name, value] : result.metrics) history_[result.global_step][name] = static_cast<float>(value);
  bool ends_training = false;
  for (const auto& [hook, metric] : metric_followers_) {
    if (!result.metrics.contains(metric)) refuse_metric("Early stopping", metric, keys_of(result.metrics));
    if (hook->after_evaluation(result.global_step)) ends_training = true;
  }
  return ends_training;
}

bool EvalSchedule::should_stop(int64_t global_step) {
  if (!std::exchange(has_news_, false)) return false;
  bool stops = false;
  for (StoppingHook* hook : followers_) {
    if (hook->after_evaluation(global_step)) stops = true;
  }
  return stops;
}

}  // namespace reckon
