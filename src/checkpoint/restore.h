#pragma once

#include <map>
#include <string>

#include "reckon/ops/variable.h"
#include "tensor/value.h"

namespace reckon {

using NamedValues = std::map<std::string, Value>;

/// Adds to `values` the stored value of each of `variables` that it does not have yet. Throws FailedPrecondition,
/// naming the difference, if the checkpoint lacks one of them or has it in another shape or dtype.
void load_values(const std::string& prefix, const Variables& variables, NamedValues& values);

}  // namespace reckon
