#pragma once

#include <memory>

#include "estimator/strategy.h"
#include "reckon/estimator/run_config.h"

namespace reckon {

/// The strategy that the config or the launcher asks for, where TF_CONFIG describes no cluster.
std::shared_ptr<const Strategy> choose_strategy(const RunConfig& config);

}  // namespace reckon
