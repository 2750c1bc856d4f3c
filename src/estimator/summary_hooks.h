// The hooks that write a training run's event file.
#pragma once

#include <string>

#include "reckon/estimator/hook.h"
#include "reckon/estimator/run_config.h"

namespace reckon {

/// For the graph's summaries and the loss, and for the steps per second, as often as the config asks.
Hooks summary_hooks(const std::string& folder, const RunConfig& config);

}  // namespace reckon
