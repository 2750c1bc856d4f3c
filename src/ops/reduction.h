// What the ops that reduce over axes share. Their attributes are "axis" and "keepdims".
#pragma once

#include <bitset>

#include "graph/op.h"
#include "reckon/ops/math.h"

namespace reckon {

using AxisSet = std::bitset<Shape::kMaxRank>;

AxisSet reduced_axes(const Node& node, int rank);
Shape reduced_shape(const Shape& shape, AxisSet axes, bool keepdims);
Types infer_reduction(const Node& node);
Tensor make_reduction(const OpDef& op, const Tensor& x, const ReduceOptions& options);

/// For a gradient rule: `reduced`, which has the result's shape, in a shape that broadcasts to the input's.
Tensor with_kept_axes(const GradArgs& args, const Tensor& reduced);

}  // namespace reckon
