// The evaluations that a folder's event files record, and how to compare them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "reckon/estimator/goal.h"

namespace reckon {

/// The metrics by global step. Of two evaluations of one step, the later counts.
using History = std::map<int64_t, std::map<std::string, float>>;

/// Of a damaged file it takes what comes before the damage, with a warning.
History read_history(const std::string& folder);

/// What the metric's name says, if anything.
std::optional<Goal> usual_goal(const std::string& metric);
/// `given`, or else the usual one. Throws InvalidArgument if there is neither.
Goal goal_of(const std::string& metric, std::optional<Goal> given);

/// By more than `margin`. NaN is worse than every number.
bool is_better(double value, double other, Goal goal, double margin = 0);

}  // namespace reckon
