#pragma once

#include <vector>

#include "graph/node.h"

namespace reckon {

/// Puts `nodes`, which are each after their inputs, in the order to run them.
///
/// A write waits until nothing else can run. So a read does not see a write that it does not depend on, a variable's
/// readers are done with its storage before it changes in place, and an error in the input comes before any change.
/// Writes to one resource keep the order in which they were made.
std::vector<NodePtr> schedule(const std::vector<NodePtr>& nodes);

}  // namespace reckon
