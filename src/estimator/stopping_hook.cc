#include "estimator/stopping_hook.h"

#include <algorithm>

#include "base/files.h"
#include "estimator/evaluation.h"

namespace reckon {
namespace {

constexpr Period kDefaultPeriod{.secs = 60};

}  // namespace

StoppingHook::StoppingHook(Estimator estimator, std::optional<std::string> metric, Rule rule,
                           const EarlyStoppingOptions& options)
    : estimator_(std::move(estimator)),
      metric_(std::move(metric)),
      rule_(std::move(rule)),
      options_(options),
      period_(Period::of("run_every_steps", options.run_every_steps, "run_every_secs", options.run_every_secs)) {
  expect_not_negative("min_steps", static_cast<double>(options.min_steps));
}

std::optional<std::string> StoppingHook::follow(const std::string& folder, const History& history) {
  if (!options_.eval_dir.empty() && absolute_path(options_.eval_dir) != absolute_path(folder)) return std::nullopt;
  followed_ = &history;
  return metric_;
}

void StoppingHook::after_create_session(RunContext& context) {
  if (metric_ && should_stop(context.global_step)) context.request_stop();
}

Due StoppingHook::next_due(const RunContext& context) const {
  return (period_.is_set() ? period_ : kDefaultPeriod).next(context);
}

void StoppingHook::after_run(RunContext& context, const Nest&) {
  if (should_stop(context.global_step)) context.request_stop();
}

// The last evaluation may meet the rule when training is over anyway, and then there is nothing to tell.
void StoppingHook::end(RunContext& context) {
  if (!reason_ || !context.stop_requested) return;
  if (context.steps > 0) return notice("Stopped early, at step {}: {}.", context.global_step, *reason_);
  notice("Training stays stopped at step {}: {}. To go on, relax or remove early stopping.", context.global_step,
         *reason_);
}

bool StoppingHook::should_stop(int64_t global_step) {
  if (reason_) return true;
  Series series;
  if (metric_ && followed_ != nullptr) {
    series = series_in(*followed_, global_step);
  } else if (metric_) {
    const History history = read_history(options_.eval_dir.empty() ? estimator_.eval_dir() : options_.eval_dir);
    const auto has_it = [&](const auto& evaluation) { return evaluation.second.contains(*metric_); };
    if (!history.empty() && std::ranges::none_of(history, has_it)) {
      refuse_metric("Early stopping", *metric_, keys_of(history.rbegin()->second));
    }
    series = series_in(history, global_step);
  }
  reason_ = rule_(series);
  return reason_.has_value();
}

// An evaluation of a later step than training has reached is of a model that is gone.
StoppingHook::Series StoppingHook::series_in(const History& history, int64_t global_step) const {
  Series series;
  for (const auto& [step, metrics] : history) {
    const auto found = metrics.find(*metric_);
    if (step >= options_.min_steps && step <= global_step && found != metrics.end()) series[step] = found->second;
  }
  return series;
}

}  // namespace reckon
