// The ops of neural networks, on floats.
#pragma once

#include <cstdint>
#include <optional>

#include "reckon/graph/tensor.h"
#include "reckon/ops/convolution.h"
#include "reckon/ops/sizes.h"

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
/// These two work along the last axis.
Tensor softmax(const Tensor& logits);
Tensor log_softmax(const Tensor& logits);
Tensor softmax_along(const Tensor& logits, int64_t axis);
Tensor log_softmax_along(const Tensor& logits, int64_t axis);

/// Adds the vector `bias` along the channels of `x`: its last axis, or with kChannelsFirst axis 1.
Tensor bias_add(const Tensor& x, const Tensor& bias, DataFormat data_format = DataFormat::kChannelsLast);

struct DropoutOptions {
  Sizes noise_shape;  ///< Of the mask, which is broadcast to `x`. Empty: the shape of `x`.
  std::optional<uint64_t> seed = std::nullopt;
};
/// Zeroes each element with probability `rate`, a scalar in [0, 1), and scales the others by 1 / (1 − rate).
Tensor dropout(const Tensor& x, const Tensor& rate, const DropoutOptions& options = {});

struct MomentsOptions {
  bool keepdims = false;
};
struct MeanAndVariance {
  Tensor mean;
  Tensor variance;  ///< The mean squared distance from the mean.
};
MeanAndVariance moments(const Tensor& x, const Axes& axes, const MomentsOptions& options = {});

/// Σ x² / 2.
Tensor l2_loss(const Tensor& x);

/// The share of zeros among all elements of these float32 tensors.
Tensor zero_fraction(const Tensors& tensors);

/// The loss of each element. `labels` are probabilities, of the shape of `logits`.
Tensor sigmoid_cross_entropy_with_logits(const Tensor& labels, const Tensor& logits);
/// The loss of each row of `logits`, [..., classes]. `labels` are probabilities, of the same shape.
Tensor softmax_cross_entropy_with_logits(const Tensor& labels, const Tensor& logits);
/// The same for integer `labels` in [0, classes), of the shape of `logits` without its last axis.
Tensor sparse_softmax_cross_entropy_with_logits(const Tensor& labels, const Tensor& logits);

}  // namespace reckon
