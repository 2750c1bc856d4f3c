#pragma once

#include <vector>

#include "base/function_ref.h"
#include "graph/node.h"

namespace reckon {

/// The nodes of `roots` and all that they depend on, each after its inputs and control inputs.
/// An edge to a tensor for which `stop_at` is true is not followed.
std::vector<NodePtr> ancestors(const Tensors& roots, FunctionRef<bool(const Tensor&)> stop_at);
std::vector<NodePtr> ancestors(const Tensors& roots);

}  // namespace reckon
