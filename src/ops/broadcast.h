// What the ops with two broadcast operands share.
#pragma once

#include "graph/op.h"

namespace reckon {

/// The two operands, with a literal turned into the other's dtype.
Tensors same_type(const Tensor& x, const Tensor& y);

/// Any number of them, with the literals turned into the dtype of the others, or else the widest among them.
Tensors same_type(Tensors operands);

/// Of two numbers of one dtype.
Types broadcast_numbers(const Node& node);

/// Refuses an op that is run only for its effect.
void expect_value(const Node& node, size_t input);
void expect_broadcasts_to(const Node& node, const Shape& part, const Shape& whole);

/// Undoes broadcasting in a gradient: sums `x` down to the shape that `like` has when it runs.
Tensor sum_like(const Tensor& x, const Tensor& like);

}  // namespace reckon
