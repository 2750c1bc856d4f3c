#pragma once

#include "reckon/estimator/hook.h"

namespace reckon {

/// Whether it is a StepCounterHook.
bool counts_steps(const Shared<Hook>& hook);

/// Writes the summary "examples/sec".
Shared<Hook> example_counter_hook(int64_t every_n_steps);

}  // namespace reckon
