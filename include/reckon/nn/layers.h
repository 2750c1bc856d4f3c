// Layers as functions. Each call makes its variables in the graph that is being built, under TF's names.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "reckon/graph/tensor.h"
#include "reckon/nn/initializers.h"

namespace reckon {

/// Such as `relu`.
using Activation = std::function<Tensor(const Tensor&)>;

namespace layers {

struct DenseOptions {
  Activation activation;  ///< Unset: none.
  bool use_bias = true;
  Initializer kernel_initializer = glorot_uniform_initializer();
  Initializer bias_initializer = zeros_initializer();
  std::string name;  ///< Unset: "dense", "dense_1", ...
};
/// activation(inputs · kernel + bias), for `inputs` of shape [batch, width] with a known width.
Tensor dense(const Tensor& inputs, int64_t units, const DenseOptions& options = {});

struct BatchNormalizationOptions {
  double momentum = 0.99;
  double epsilon = 1e-3;
  /// True: use the batch's own statistics, and add the updates of their moving averages to the collection kUpdateOps,
  /// which the training op must include. False: use the moving averages.
  bool training = false;
  std::string name;  ///< Unset: "batch_normalization", "batch_normalization_1", ...
};
/// Normalizes each index of the last axis over all other axes, then scales and shifts it.
Tensor batch_normalization(const Tensor& inputs, const BatchNormalizationOptions& options = {});

}  // namespace layers
}  // namespace reckon
