#pragma once

#include <optional>
#include <string>

#include "reckon/estimator/estimator.h"
#include "reckon/estimator/profiler.h"

namespace reckon::cli {

/// What a command has to show, which is only what is set.
struct Results {
  std::optional<EvaluateResult> evaluation;
  std::optional<TrainResult> training;
  std::string export_dir;
  std::string best_export_dir;
  std::string report;
  TimeProfile profile;
};

/// One name and value a line.
std::string format_table(const Results& results);
/// One flat object on one line.
std::string format_json(const Results& results);

}  // namespace reckon::cli
