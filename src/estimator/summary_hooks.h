#pragma once

#include "reckon/estimator/hook.h"

namespace reckon {

/// Whether it is a StepCounterHook.
bool counts_steps(const Shared<Hook>& hook);

}  // namespace reckon
