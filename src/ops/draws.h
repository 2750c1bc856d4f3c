// What the random ops' kernels share with their twins on a device.
#pragma once

#include "graph/op.h"

namespace reckon {

/// The numbers that a random op draws in this run.
RandomStream stream_of(const KernelArgs& args);

/// Throws InvalidArgument unless it is one number in [0, 1).
double checked_dropout_rate(const Value& rate);

}  // namespace reckon
