// Layers as functions. Each call finds or makes its variables as `get_variable` does, under TF's names, so eager code
// calls them inside a Layer or under a VariableStore. Without a `name` they are "dense", "dense_1", and so on.
// They are numbered in the order of the calls, which C++ leaves open in `dense(a, 1) + dense(b, 1)`, and which eagerly
// depends on the branches taken: name such layers. The sizes that the variables' shapes depend on must be known.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "reckon/graph/tensor.h"
#include "reckon/nn/initializers.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/convolution.h"

namespace reckon {

/// Such as `relu`.
using Activation = std::function<Tensor(const Tensor&)>;

/// The rows of `params` at integer `ids` of any shape. The gradient is sparse. With `max_norm`, longer rows are
/// shortened to that.
Tensor embedding_lookup(const Variable& params, const Tensor& ids, std::optional<double> max_norm = std::nullopt);

namespace layers {

struct DenseOptions {
  Activation activation;  ///< Unset: none.
  bool use_bias = true;
  Initializer kernel_initializer = glorot_uniform_initializer();
  Initializer bias_initializer = zeros_initializer();
  Regularizer kernel_regularizer;
  Regularizer bias_regularizer;
  bool trainable = true;
  std::string name;
};
/// activation(inputs · kernel + bias), along the last axis of `inputs`, [batch, ..., width].
Tensor dense(const Tensor& inputs, int64_t units, const DenseOptions& options = {});

/// `Size` is a number, or for two dimensions also {height, width}.
template <class Size>
struct ConvolutionOptions {
  Size strides = 1;
  Padding padding = Padding::kValid;
  DataFormat data_format = DataFormat::kChannelsLast;
  Size dilation_rate = 1;
  Activation activation;  ///< Unset: none.
  bool use_bias = true;
  Initializer kernel_initializer = glorot_uniform_initializer();
  Initializer bias_initializer = zeros_initializer();
  Regularizer kernel_regularizer;
  Regularizer bias_regularizer;
  bool trainable = true;
  std::string name;
};
/// Of [batch, length, channels] or [batch, height, width, channels], unless the channels come first.
Tensor conv1d(const Tensor& inputs, int64_t filters, int64_t kernel_size,
              const ConvolutionOptions<int64_t>& options = {});
Tensor conv2d(const Tensor& inputs, int64_t filters, Size2 kernel_size, const ConvolutionOptions<Size2>& options = {});

template <class Size>
struct PoolingOptions {
  std::optional<Size> strides = std::nullopt;  ///< Unset: the pool's size.
  Padding padding = Padding::kValid;
  DataFormat data_format = DataFormat::kChannelsLast;
};
Tensor max_pooling1d(const Tensor& inputs, int64_t pool_size, const PoolingOptions<int64_t>& options = {});
Tensor max_pooling2d(const Tensor& inputs, Size2 pool_size, const PoolingOptions<Size2>& options = {});
Tensor average_pooling1d(const Tensor& inputs, int64_t pool_size, const PoolingOptions<int64_t>& options = {});
Tensor average_pooling2d(const Tensor& inputs, Size2 pool_size, const PoolingOptions<Size2>& options = {});
/// [batch, channels], over all other axes.
Tensor global_average_pooling(const Tensor& inputs, DataFormat data_format = DataFormat::kChannelsLast);
Tensor global_max_pooling(const Tensor& inputs, DataFormat data_format = DataFormat::kChannelsLast);

struct BatchNormalizationOptions {
  int64_t axis = -1;  ///< The channels: 1 if they come first.
  double momentum = 0.99;
  double epsilon = 1e-3;
  bool center = true;  ///< Add "beta".
  bool scale = true;   ///< Multiply by "gamma".
  Initializer beta_initializer = zeros_initializer();
  Initializer gamma_initializer = ones_initializer();
  /// A bool scalar. True: use the batch's own statistics, and update their moving averages: eagerly at once, and in a
  /// graph by ops in the collection kUpdateOps, which the training op must include. False: use the moving averages.
  Tensor training = false;
  bool trainable = true;  ///< False freezes the moving averages too, and uses them in training, as in Keras.
  std::string name;
};
/// Normalizes each index of `axis` over all other axes, then scales and shifts it.
Tensor batch_normalization(const Tensor& inputs, const BatchNormalizationOptions& options = {});

struct LayerNormalizationOptions {
  int64_t axis = -1;
  double epsilon = 1e-3;
  bool center = true;
  bool scale = true;
  Initializer beta_initializer = zeros_initializer();
  Initializer gamma_initializer = ones_initializer();
  bool trainable = true;
  std::string name;
};
/// Normalizes along `axis`, each example by itself, then scales and shifts.
Tensor layer_normalization(const Tensor& inputs, const LayerNormalizationOptions& options = {});

struct DropoutOptions {
  Tensor rate = 0.5;
  Tensor training = false;  ///< A bool scalar. False: the inputs pass unchanged.
};
Tensor dropout(const Tensor& inputs, const DropoutOptions& options = {});

/// [batch, all the rest]. Channels that come first are moved last before, so both formats give the same order.
Tensor flatten(const Tensor& inputs, DataFormat data_format = DataFormat::kChannelsLast);

struct EmbeddingOptions {
  Initializer embeddings_initializer = random_uniform_initializer();
  Regularizer embeddings_regularizer;
  bool trainable = true;
  std::string name;
};
/// A learned row of `output_dim` numbers for each of `ids`, which are in [0, input_dim).
Tensor embedding(const Tensor& ids, int64_t input_dim, int64_t output_dim, const EmbeddingOptions& options = {});

}  // namespace layers
}  // namespace reckon
