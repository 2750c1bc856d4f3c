#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

#include "reckon/estimator/hook.h"

namespace reckon {

using Clock = std::chrono::steady_clock;

/// How often a hook runs: every so many steps, or seconds, or with neither never.
struct Period {
  /// From a pair of options, whose names are for the errors. Throws InvalidArgument if both are set, or one is not
  /// positive.
  static Period of(std::string_view steps_name, std::optional<int64_t> steps, std::string_view secs_name,
                   std::optional<double> secs);

  [[nodiscard]] bool is_set() const { return steps || secs; }
  /// One period after that step of the call, which ended at `time`.
  [[nodiscard]] Due after(int64_t step, Clock::time_point time) const;
  /// In the call's first step, and then a period from now.
  [[nodiscard]] Due next(const RunContext& context) const;

  std::optional<int64_t> steps;
  std::optional<double> secs;
};

/// The step of the call that brings the global step to `global_step`.
Due due_at(const RunContext& context, int64_t global_step);

double seconds_since(Clock::time_point start);

/// Throws InvalidArgument unless the option is unset or at least 1.
void expect_at_least_one(std::string_view option, std::optional<int64_t> value);
/// Throws InvalidArgument if it is negative or NaN.
void expect_not_negative(std::string_view option, double value);

}  // namespace reckon
