// What variable scopes, modules and optimizers share: where new variables go, and how they get their first value.
#pragma once

#include "graph/variable_table.h"
#include "reckon/nn/variable_scope.h"

namespace reckon {

/// Lets the scopes under `prefix` be numbered anew.
void forget_scopes_in(VariableTable& table, const std::string& prefix);

/// "base", "base_1", ...
std::string numbered(std::string_view base, int number);

/// A new variable in the current scope, whatever its Reuse. Its name gets a suffix if it is taken.
Variable make_variable(std::string_view name, const Shape& shape, const GetVariableOptions& options);

/// The float32 sum of what the variables' regularizers give.
Tensor total_penalty(const Variables& variables);

}  // namespace reckon
