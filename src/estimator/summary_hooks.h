#pragma once

#include "reckon/estimator/hooks.h"

namespace reckon {

/// A SummarySaverHook for a call that goes on from one that was cut short. It keeps to the steps 1, 1 + `save_steps`,
/// ... of the whole training. So each step fetches what it would have, and a fused loop cannot round in another way.
Shared<Hook> resumed_summary_hook(const SummarySaverOptions& options);

/// Whether it is a StepCounterHook.
bool counts_steps(const Shared<Hook>& hook);

/// Writes the summary "examples/sec".
Shared<Hook> example_counter_hook(int64_t every_n_steps);

}  // namespace reckon
