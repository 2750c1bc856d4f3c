#include "reckon/estimator/training.h"

#include "estimator/eval_schedule.h"
#include "estimator/take_part.h"

namespace reckon {
namespace {

void check_specs(const TrainSpec& train_spec, const EvalSpec& eval_spec) {
  if (!train_spec.input_fn) fail("The TrainSpec needs an input_fn.");
  if (!eval_spec.input_fn) fail("The EvalSpec needs an input_fn.");
  expect_at_least_one("max_steps", train_spec.max_steps);
  expect_at_least_one("steps", eval_spec.steps);
  expect_at_least_one("every_steps", eval_spec.every_steps);
  expect_not_negative("start_delay_secs", eval_spec.start_delay_secs);
  expect_not_negative("throttle_secs", eval_spec.throttle_secs);
}

TrainAndEvaluateResult be_evaluator(const Estimator& estimator, const EvalSpec& spec, Membership& membership) {
  TrainAndEvaluateResult all;
  for (Examiner::Findings& findings : evaluate_for_chief(membership, estimator, spec)) {
    all.evaluation = all.history.emplace_back(std::move(findings.result));
    all.export_results = std::move(findings.exports);
  }
  return all;
}

TrainAndEvaluateResult do_part(const Estimator& estimator, const TrainSpec& train_spec, const EvalSpec& eval_spec,
                               const Strategy& strategy) {
  if (!strategy.trains()) return be_evaluator(estimator, eval_spec, *strategy.membership());
  TrainOptions options{.hooks = train_spec.hooks,
                       .max_steps = train_spec.max_steps,
                       .saving_listeners = train_spec.saving_listeners,
                       .continue_input = !estimator.state().is_lenient};
  const auto train = [&] {
    return train_model(estimator.state(), train_spec.input_fn, options, strategy,
                       {.aligns_period = true, .every = eval_spec.every_steps});
  };
  if (!strategy.is_chief()) return {.training = train()};

  EvalSchedule schedule(estimator, eval_spec, strategy.membership());
  for (const Shared<Hook>& hook : train_spec.hooks) {
    if (StoppingHook* stopping = as_stopping_hook(hook)) schedule.add_follower(*stopping);
  }
  options.saving_listeners.emplace_back(&schedule);
  return schedule.finish(train());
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
