#include "job/schedule.h"

#include <algorithm>
#include <limits>
#include <set>

#include "estimator/best_folder.h"
#include "estimator/estimator_state.h"
#include "job/exports.h"
#include "job/input.h"
#include "job/probe.h"

namespace reckon::job {
namespace {

InputFn eval_input_fn(const Job& job) {
  return [&job] { return evaluation_batches(job, job.data.watched_rows()); };
}

EvaluateResult at_a_glance(EvaluateResult result, const Job& job) {
  std::set<std::string> shown{"accuracy", "auc", "auc_exact", "average_loss", "mae", "r2", "rmse"};
  if (job.train.early_stopping) shown.insert(job.train.early_stopping->metric);
  if (job.eval.keep_best) shown.insert(job.eval.keep_best->metric);
  if (job.exports.best) shown.insert(job.exports.best->metric);
  std::erase_if(result.metrics, [&](const auto& metric) { return !shown.contains(metric.first); });
  return result;
}

}  // namespace

void check_evaluations(const Job& job, const Estimator& estimator) {
  if (job.data.holdout.fraction > 0 && has_pipe(job.data.train)) {
    job["data"]["holdout"].refuse("needs to read data.train more than once, and that is a pipe.");
  }
  const Names watched = job.data.watched_rows().files;
  const auto expect_evaluations = [&](const Setting& key) {
    if (key && watched.empty()) key.refuse("needs a table to evaluate on. Set data.eval, or data.holdout.");
    if (key && has_pipe(watched)) key.refuse("needs to read data.eval many times, and that is a pipe.");
  };
  std::vector<Setting> watchers{job["train"]["early_stopping"], job["eval"]["keep_best"]};
  if (job.exports.best) watchers.push_back(job["export"]["best"]);
  std::ranges::for_each(watchers, expect_evaluations);
  expect_evaluations(job["eval"]["every_steps"]);
  for (const Setting& key : watchers) {
    check_watched_metric(key, estimator, eval_input_fn(job));
    if (key && !job.eval.every_steps && !job.config.save_checkpoints_steps && !job.config.save_checkpoints_secs) {
      notice("{} sees one evaluation every ten minutes, at each checkpoint. For more, set eval.every_steps.",
             key.where());
    }
  }
}

JobResult run_schedule(const Job& job, const Estimator& estimator, Hooks hooks, const Observers& observers) {
  estimator.state().counts_epochs_across_inputs = true;
  TrainSpec train{[&] { return training_batches(job); }, job.train.max_steps, std::move(hooks)};
  const Names watched = job.data.watched_rows().files;
  if (watched.empty()) {
    return {
        estimator.train(train.input_fn, {.hooks = train.hooks, .max_steps = train.max_steps, .continue_input = true})};
  }
  if (const auto& rule = job.train.early_stopping) {
    train.hooks.push_back(stop_if_no_improvement_hook(estimator, rule->metric, rule->patience, rule->options));
  }
  EvalSpec eval{.input_fn = eval_input_fn(job),
                .steps = job.eval.steps,
                .hooks = observers.eval_hooks,
                .start_delay_secs = has_pipe(watched) ? std::numeric_limits<double>::infinity() : 0,
                .throttle_secs = 0,
                .every_steps = job.eval.every_steps,
                .keep_best = job.eval.keep_best.value_or(KeepBest{.metric = ""})};
  if (job.exports.best) eval.exporters = best_exporter(job);
  if (eval.every_steps || job.eval.keep_best || job.exports.best || job.train.early_stopping) {
    eval.on_evaluation = [&](const EvaluateResult& result) { observers.on_evaluation(at_a_glance(result, job)); };
  }
  const TrainAndEvaluateResult result = train_and_evaluate(estimator, train, eval);
  return {result.training, result.evaluation};
}

void evaluate_chosen(const Job& job, const Estimator& estimator, const Observers& observers, EvaluateResult& last) {
  const std::string chosen = chosen_checkpoint(job, estimator.model_dir());
  const bool has_other_rows = job.data.holdout.fraction > 0 && !job.data.eval.empty();
  if (chosen.empty() && !has_other_rows) return;
  last = estimator.evaluate(
      [&] { return evaluation_batches(job, job.data.evaluation_rows()); },
      {.steps = job.eval.steps, .hooks = observers.eval_hooks, .checkpoint_path = chosen, .name = "final"});
}

std::string chosen_checkpoint(const Job& job, const std::string& model_dir) {
  return job.eval.uses_best ? best_whole_checkpoint(model_dir).value_or("") : "";
}

}  // namespace reckon::job
