// The arithmetic of the normalization layers, for a caller that keeps the variables itself.
#pragma once

#include <cstdint>

#include "reckon/graph/tensor.h"
#include "reckon/ops/sizes.h"
#include "reckon/ops/variable.h"

namespace reckon {

/// Each is a vector with an element for each channel.
struct BatchNormalizeWeights {
  Tensor gamma;  ///< Unset: 1.
  Tensor beta;   ///< Unset: 0.
  Variable moving_mean;
  Variable moving_variance;
};

struct BatchNormalizeOptions {
  int64_t axis = -1;  ///< The channels.
  double momentum = 0.99;
  double epsilon = 1e-3;
  /// A bool scalar. True: use the batch's own statistics, and update their moving averages. False: use those.
  Tensor training = false;
  /// As TF's fused kernel does, keep the unbiased variance of images for the moving average. Otherwise, and for any
  /// other rank, it is the biased one.
  bool fused = true;
};

struct BatchNormalized {
  Tensor outputs;
  Tensors updates;  ///< Of the moving averages, for the training op to include. Eagerly they have happened.
};

/// Normalizes each channel over all other axes, then scales and shifts it.
BatchNormalized batch_normalize(const Tensor& inputs, const BatchNormalizeWeights& weights,
                                const BatchNormalizeOptions& options = {});

/// (x − mean) / √(variance + epsilon), with the mean and the variance taken over `axes`.
Tensor standardize(const Tensor& x, const Axes& axes, double epsilon);

}  // namespace reckon
