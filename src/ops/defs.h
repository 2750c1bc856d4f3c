// The general ops that passes look for, and those that only gradients use.
#pragma once

#include "graph/op.h"

namespace reckon {

extern const OpDef kAddN;
extern const OpDef kBiasAdd;
extern const OpDef kConcat;  ///< Attribute "axis", which is not negative.
extern const OpDef kRelu;
extern const OpDef kReluGrad;  ///< (upstream, the ReLU's result).
extern const OpDef kSlice;     ///< Attributes "axis", which is not negative, "first" and "count".

/// (a, b), with attributes "transpose_a" and "transpose_b".
extern const OpDef kMatMul;
/// What a pass makes of a float32 MatMul and the ops after it: (a, b, [bias], [mask]), with MatMul's attributes and
/// "bias", "relu" and "mask", as in kernels::Product.
extern const OpDef kFusedMatMul;

/// `x` with the shape that `like` has when it runs.
Tensor reshape_like(const Tensor& x, const Tensor& like);

/// The sum over all axes but the last.
Tensor bias_gradient(const Tensor& upstream);

}  // namespace reckon
