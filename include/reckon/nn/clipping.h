// Keeping gradients short. `clip_by_value` is in ops/math.h. A sparse gradient stays sparse, and as in TF its norm is
// taken before the rows of a repeated id are added.
#pragma once

#include "reckon/autodiff/gradients.h"

namespace reckon {

/// The Euclidean length of all the elements together. Tensors that are not defined are passed over.
Tensor global_norm(const Tensors& tensors);
Tensor global_norm(const Gradients& gradients);

/// Scales all by one factor, so that their global norm is at most `clip_norm`. If it is not finite, all become NaN.
Tensors clip_by_global_norm(Tensors tensors, const Tensor& clip_norm);
Gradients clip_by_global_norm(Gradients gradients, const Tensor& clip_norm);

/// Scales `x` so that its Euclidean length along `axes`, by default all, is at most `clip_norm`.
Tensor clip_by_norm(const Tensor& x, const Tensor& clip_norm, const std::vector<int64_t>& axes = {});

}  // namespace reckon
