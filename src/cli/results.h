#pragma once

#include <optional>
#include <string>

#include "reckon/estimator/estimator.h"

namespace reckon::cli {

/// What `train` or `evaluate` has to show. At least one of the two is set.
struct Results {
  std::optional<EvaluateResult> evaluation;
  std::optional<TrainResult> training;
};

/// One name and value a line.
std::string format_table(const Results& results);
/// One flat object on one line.
std::string format_json(const Results& results);

}  // namespace reckon::cli
