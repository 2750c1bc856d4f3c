// The functions of layers.h as objects, with the same arguments. `training` is that of the call.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "reckon/nn/layers.h"
#include "reckon/nn/module.h"

namespace reckon::layers {

/// A layer from any function, which may make variables. The classes below only construct one.
class Lambda : public Layer {
 public:
  using Body = std::function<Tensor(const Tensor& inputs, bool training)>;

  explicit Lambda(Body body, std::string name = "", std::string kind = "lambda")
      : Layer(std::move(name), std::move(kind)), body_(std::move(body)) {}
  explicit Lambda(Activation body, std::string name = "", std::string kind = "lambda");

 private:
  Tensor call(const Tensor& inputs, bool training) override { return body_(inputs, training); }

  Body body_;
};

struct Dense : Lambda {
  explicit Dense(int64_t units, const DenseOptions& options = {});
};

struct Conv1D : Lambda {
  Conv1D(int64_t filters, int64_t kernel_size, const ConvolutionOptions<int64_t>& options = {});
};

struct Conv2D : Lambda {
  Conv2D(int64_t filters, Size2 kernel_size, const ConvolutionOptions<Size2>& options = {});
};

struct MaxPooling1D : Lambda {
  explicit MaxPooling1D(int64_t pool_size = 2, const PoolingOptions<int64_t>& options = {});
};

struct MaxPooling2D : Lambda {
  explicit MaxPooling2D(Size2 pool_size = 2, const PoolingOptions<Size2>& options = {});
};

struct AveragePooling1D : Lambda {
  explicit AveragePooling1D(int64_t pool_size = 2, const PoolingOptions<int64_t>& options = {});
};

struct AveragePooling2D : Lambda {
  explicit AveragePooling2D(Size2 pool_size = 2, const PoolingOptions<Size2>& options = {});
};

struct BatchNormalization : Lambda {
  /// Throws InvalidArgument if `options.training` is set.
  explicit BatchNormalization(const BatchNormalizationOptions& options = {});
};

struct LayerNormalization : Lambda {
  explicit LayerNormalization(const LayerNormalizationOptions& options = {});
};

struct Dropout : Lambda {
  explicit Dropout(const Tensor& rate);
};

struct Flatten : Lambda {
  explicit Flatten(DataFormat data_format = DataFormat::kChannelsLast);
};

struct Embedding : Lambda {
  Embedding(int64_t input_dim, int64_t output_dim, const EmbeddingOptions& options = {});
};

}  // namespace reckon::layers
