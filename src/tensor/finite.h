#pragma once

#include "tensor/value.h"

namespace reckon {

/// Both run at the speed of memory, and take a value of any dtype that is on the CPU.
bool is_finite(const Value& value);
bool has_nan(const Value& value);

}  // namespace reckon
