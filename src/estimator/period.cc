#include "estimator/period.h"

#include <algorithm>

#include "base/messages.h"

namespace reckon {
namespace {

constexpr double kLongestSeconds = 1e9;

Due steps_after(int64_t step, int64_t count) { return {.step = step + std::min(count, Due().step - step)}; }

}  // namespace

Period Period::of(std::string_view steps_name, std::optional<int64_t> steps, std::string_view secs_name,
                  std::optional<double> secs) {
  if (steps && secs) fail("Both {} and {} are set. Keep one.", steps_name, secs_name);
  expect_at_least_one(steps_name, steps);
  if (!(secs.value_or(1) > 0)) fail("{} is {}; it must be positive.", secs_name, *secs);
  return {steps, secs};
}

Due Period::after(int64_t step, Clock::time_point time) const {
  if (steps) return steps_after(step, *steps);
  if (!secs) return {};
  const std::chrono::duration<double> length(std::min(*secs, kLongestSeconds));
  return {.time = time + std::chrono::duration_cast<Clock::duration>(length)};
}

Due Period::next(const RunContext& context) const {
  return context.steps == 0 && is_set() ? Due{.step = 1} : after(context.steps, Clock::now());
}

Due due_at(const RunContext& context, int64_t global_step) {
  return steps_after(context.steps, global_step - context.global_step);
}

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

void expect_at_least_one(std::string_view option, std::optional<int64_t> value) {
  if (value.value_or(1) < 1) fail("{} is {}; it must be at least 1.", option, *value);
}

void expect_not_negative(std::string_view option, double value) {
  if (!(value >= 0)) fail("{} is {}; it cannot be negative.", option, value);
}

}  // namespace reckon
