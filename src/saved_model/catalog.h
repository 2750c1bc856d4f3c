#pragma once

#include <map>
#include <string_view>

#include "graph/op.h"

namespace reckon {

/// The ops that an export may hold, by name, beside constants and placeholders. Each has a lowering. Left out are those
/// that change variables, read input or files, make summaries or metrics, or run the user's code.
const std::map<std::string_view, const OpDef*>& exportable_ops();

/// If and While stand in that map once, though each has an OpDef for each Effect.
bool is_exportable(const OpDef& op);

}  // namespace reckon
