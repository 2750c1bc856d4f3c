// Lining up labels and weights with a model's outputs. Plain broadcasting would turn [batch] beside [batch, 1] into a
// square, and silently give a wrong loss.
#pragma once

#include "reckon/graph/tensor.h"

namespace reckon {

/// `labels` with the shape of `outputs`, from which it may differ only by a last axis of size 1.
Tensor align_labels(const Tensor& labels, const Tensor& outputs);

/// One weight for each of `values`, in their dtype, from a scalar, one for each example, or one for each value.
/// Ones if `weights` is not defined.
Tensor align_example_weights(const Tensor& weights, const Tensor& values);

}  // namespace reckon
