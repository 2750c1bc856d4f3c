#pragma once

#include <vector>

#include "graph/op.h"

namespace reckon::keyed {

/// For a pass: one node that does the work of `nodes`, shared out among the threads if there is enough. It returns the
/// results of each. They must have one effect, and none may depend on another or change what another uses.
std::vector<Tensors> run_together(const std::vector<NodePtr>& nodes);

}  // namespace reckon::keyed
