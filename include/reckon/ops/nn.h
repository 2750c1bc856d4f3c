// The ops of neural networks, on floats.
#pragma once

#include "reckon/graph/tensor.h"

namespace reckon {

Tensor relu(const Tensor& x);
Tensor relu6(const Tensor& x);
/// With TF's slope of 0.2 below zero.
Tensor leaky_relu(const Tensor& x);
Tensor elu(const Tensor& x);
Tensor selu(const Tensor& x);
/// The exact form, x·Φ(x).
Tensor gelu(const Tensor& x);
Tensor swish(const Tensor& x);
Tensor softplus(const Tensor& x);
Tensor softsign(const Tensor& x);
Tensor sigmoid(const Tensor& x);
Tensor tanh(const Tensor& x);
/// Along the last axis.
Tensor softmax(const Tensor& logits);

/// Adds the vector `bias` along the last axis of `x`.
Tensor bias_add(const Tensor& x, const Tensor& bias);

/// Zeroes each element with probability `rate`, in [0, 1), and scales the others by 1 / (1 − rate).
Tensor dropout(const Tensor& x, double rate);

/// The share of zeros among all elements of these float32 tensors.
Tensor zero_fraction(const Tensors& tensors);

/// The loss of each element. `labels` are probabilities, of the shape of `logits`.
Tensor sigmoid_cross_entropy_with_logits(const Tensor& labels, const Tensor& logits);
/// The loss of each row of `logits`, [batch, classes]. `labels` are integers in [0, classes), of shape [batch].
Tensor sparse_softmax_cross_entropy_with_logits(const Tensor& labels, const Tensor& logits);

}  // namespace reckon
