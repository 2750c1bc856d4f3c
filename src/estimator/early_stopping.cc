// The rules of early stopping. Each looks at the whole history, so its verdict is the same after a restart.
#include <cmath>

#include "base/messages.h"
#include "estimator/stopping_hook.h"

namespace reckon {
namespace {

using Series = StoppingHook::Series;
using Reason = std::optional<std::string>;

Shared<Hook> stop_beyond(const Estimator& estimator, const std::string& metric, double threshold, Goal side,
                         const EarlyStoppingOptions& options) {
  if (std::isnan(threshold)) fail("The threshold for {} is NaN.", quote(metric));
  const auto rule = [=](const Series& series) -> Reason {
    for (const auto& [step, value] : series) {
      if (!is_better(value, threshold, side)) continue;
      return fmt::format("{} was {:.6g} at step {}, which is {} {}", metric, value, step,
                         side == Goal::kMax ? "above" : "below", threshold);
    }
    return std::nullopt;
  };
  return StoppingHook(estimator, metric, rule, options);
}

struct Patience {
  int64_t length;
  bool counts_evaluations;  // Otherwise steps.
  double min_delta = 0;
};

Shared<Hook> stop_on_plateau(const Estimator& estimator, const std::string& metric, Goal goal, Patience patience,
                             const EarlyStoppingOptions& options) {
  if (usual_goal(metric).value_or(goal) != goal) {
    warn("Training will stop when {0} no longer {1}, but a better model has a {2} {0}. Did you mean {3}?", metric,
         goal == Goal::kMin ? "falls" : "rises", goal == Goal::kMin ? "higher" : "lower",
         patience.counts_evaluations ? "the other goal"
         : goal == Goal::kMin        ? "stop_if_no_increase_hook"
                                     : "stop_if_no_decrease_hook");
  }
  const auto rule = [=](const Series& series) -> Reason {
    auto best = series.begin();
    int64_t evaluations = 0;
    for (auto point = series.begin(); point != series.end(); ++point, ++evaluations) {
      if (is_better(point->second, best->second, goal, patience.min_delta)) {
        best = point;
        evaluations = 0;
      }
      const int64_t waited = patience.counts_evaluations ? evaluations : point->first - best->first;
      if (waited < patience.length) continue;
      return fmt::format("{} was {:.6g} at step {}, and has not {} in {} {}{} since", metric, best->second, best->first,
                         goal == Goal::kMin ? "fallen" : "risen", waited,
                         patience.counts_evaluations ? "evaluation" : "step", waited == 1 ? "" : "s");
    }
    return std::nullopt;
  };
  return StoppingHook(estimator, metric, rule, options);
}

}  // namespace

Shared<Hook> stop_if_higher_hook(const Estimator& estimator, const std::string& metric_name, double threshold,
                                 const EarlyStoppingOptions& options) {
  return stop_beyond(estimator, metric_name, threshold, Goal::kMax, options);
}

Shared<Hook> stop_if_lower_hook(const Estimator& estimator, const std::string& metric_name, double threshold,
                                const EarlyStoppingOptions& options) {
  return stop_beyond(estimator, metric_name, threshold, Goal::kMin, options);
}

Shared<Hook> stop_if_no_increase_hook(const Estimator& estimator, const std::string& metric_name,
                                      int64_t max_steps_without_increase, const EarlyStoppingOptions& options) {
  expect_at_least_one("max_steps_without_increase", max_steps_without_increase);
  return stop_on_plateau(estimator, metric_name, Goal::kMax, {max_steps_without_increase, false}, options);
}

Shared<Hook> stop_if_no_decrease_hook(const Estimator& estimator, const std::string& metric_name,
                                      int64_t max_steps_without_decrease, const EarlyStoppingOptions& options) {
  expect_at_least_one("max_steps_without_decrease", max_steps_without_decrease);
  return stop_on_plateau(estimator, metric_name, Goal::kMin, {max_steps_without_decrease, false}, options);
}

Shared<Hook> stop_if_no_improvement_hook(const Estimator& estimator, const std::string& metric_name, int64_t patience,
                                         const PatienceOptions& options) {
  expect_at_least_one("patience", patience);
  expect_not_negative("min_delta", options.min_delta);
  return stop_on_plateau(estimator, metric_name, goal_of(metric_name, options.goal),
                         {patience, true, options.min_delta},
                         {.eval_dir = options.eval_dir, .min_steps = options.min_steps});
}

Shared<Hook> make_early_stopping_hook(const Estimator& estimator, std::function<bool()> should_stop_fn,
                                      const ShouldStopOptions& options) {
  if (!should_stop_fn) fail("make_early_stopping_hook needs a function.");
  const auto rule = [should_stop = std::move(should_stop_fn)](const Series&) {
    return should_stop() ? Reason("should_stop_fn returned true") : std::nullopt;
  };
  return StoppingHook(estimator, std::nullopt, rule,
                      {.run_every_secs = options.run_every_secs, .run_every_steps = options.run_every_steps});
}

}  // namespace reckon
