// What the Estimator needs to know of a RunConfig and of the environment.
#pragma once

#include <string>

#include "estimator/period.h"
#include "reckon/estimator/run_config.h"

namespace reckon {

/// Throws InvalidArgument, naming the field.
void check_config(const RunConfig& config);

Period checkpoint_period(const RunConfig& config);

/// TF_CONFIG's "model_dir"; empty if there is none.
std::string tf_config_model_dir();

}  // namespace reckon
