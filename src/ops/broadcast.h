// What the ops with two broadcast operands share.
#pragma once

#include "graph/op.h"

namespace reckon {

/// The two operands, with a literal turned into the other's dtype.
Tensors same_type(const Tensor& x, const Tensor& y);

/// Of two numbers of one dtype.
Types broadcast_numbers(const Node& node);

/// Undoes broadcasting in a gradient: sums `x` down to the shape that `like` has when it runs.
Tensor sum_like(const Tensor& x, const Tensor& like);

}  // namespace reckon
