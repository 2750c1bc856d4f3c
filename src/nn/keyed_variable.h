// Making the variables of a keyed table, which ops/keyed/table.h describes.
#pragma once

#include "ops/keyed/table.h"
#include "reckon/nn/variable_scope.h"

namespace reckon::keyed {

/// As `get_variable`, for the float32 [?, width] weights of a table that starts without rows. Like all its variables
/// they are on the CPU.
Variable get_weights(std::string_view name, int64_t width, const Limits& limits, const GetVariableOptions& options);

/// Makes a new variable without rows a slot of these weights, whose rows start as `fill`.
void make_slot_of(const Variable& weights, const Variable& slot, double fill);

/// The counts of the keys that wait for a row, which only training needs. `trainer` is whoever has the slots. Throws
/// InvalidArgument if the table has another.
Variable make_waiting_counts(const Variable& weights, const std::shared_ptr<const void>& trainer, VariableTable& where);

}  // namespace reckon::keyed
