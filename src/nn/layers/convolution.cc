// The layers that slide a window: convolutions and pooling.
#include <numeric>

#include "nn/layers/common.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"

namespace reckon::layers {
namespace {

// `window` has the kernel's sizes.
template <class Size, class Convolve>
Tensor convolve(std::string_view kind, const Tensor& inputs, int64_t filters, const Shape& window,
                const ConvolutionOptions<Size>& options, Convolve op) {
  const bool channels_first = options.data_format == DataFormat::kChannelsFirst;
  if (inputs.shape().rank() != window.rank() + 2) {
    fail("{} needs inputs of rank {}, with a batch and channels, not of shape {}.", kind, window.rank() + 2,
         inputs.shape());
  }
  const int64_t channels = known_size(kind, inputs, channels_first ? 1 : -1);
  expect_positive(kind, "filter", filters);
  Tensor outputs = op(inputs, kernel_for(inputs, window.concatenate({channels, filters}), options),
                      {options.strides, options.padding, options.data_format, options.dilation_rate});
  if (options.use_bias) outputs = bias_add(outputs, bias_for(inputs, filters, options), options.data_format);
  return options.activation ? options.activation(outputs) : outputs;
}

int64_t checked_size(std::string_view kind, int64_t size) {
  expect_positive(kind, "place in its kernel_size", size);
  return size;
}

Tensor apply_conv1d(const Tensor& inputs, int64_t filters, int64_t size, const ConvolutionOptions<int64_t>& options) {
  return convolve("conv1d", inputs, filters, {checked_size("conv1d", size)}, options, reckon::conv1d);
}

Tensor apply_conv2d(const Tensor& inputs, int64_t filters, Size2 size, const ConvolutionOptions<Size2>& options) {
  return convolve("conv2d", inputs, filters, {checked_size("conv2d", size.height), checked_size("conv2d", size.width)},
                  options, reckon::conv2d);
}

ReduceOptions spatial_axes(std::string_view kind, const Tensor& inputs, DataFormat data_format) {
  const int rank = inputs.shape().rank();
  if (rank < 3) fail("{} needs a batch, channels and at least one more axis, not the shape {}.", kind, inputs.shape());
  ReduceOptions options{.axis = std::vector<int64_t>(rank - 2)};
  std::iota(options.axis.begin(), options.axis.end(), data_format == DataFormat::kChannelsFirst ? 2 : 1);
  return options;
}

}  // namespace

Tensor conv1d(const Tensor& inputs, int64_t filters, int64_t kernel_size, const ConvolutionOptions<int64_t>& options) {
  const VariableScope scope = layer_scope(options.name, "conv1d");
  return apply_conv1d(inputs, filters, kernel_size, options);
}

Tensor conv2d(const Tensor& inputs, int64_t filters, Size2 kernel_size, const ConvolutionOptions<Size2>& options) {
  const VariableScope scope = layer_scope(options.name, "conv2d");
  return apply_conv2d(inputs, filters, kernel_size, options);
}

Conv1D::Conv1D(int64_t filters, int64_t kernel_size, const ConvolutionOptions<int64_t>& options)
    : Lambda([=](const Tensor& inputs) { return apply_conv1d(inputs, filters, kernel_size, options); }, options.name,
             "conv1d") {}

Conv2D::Conv2D(int64_t filters, Size2 kernel_size, const ConvolutionOptions<Size2>& options)
    : Lambda([=](const Tensor& inputs) { return apply_conv2d(inputs, filters, kernel_size, options); }, options.name,
             "conv2d") {}

Tensor max_pooling1d(const Tensor& inputs, int64_t pool_size, const PoolingOptions<int64_t>& options) {
  return max_pool1d(inputs, pool_size, options.strides.value_or(pool_size), {options.padding, options.data_format});
}

Tensor max_pooling2d(const Tensor& inputs, Size2 pool_size, const PoolingOptions<Size2>& options) {
  return max_pool2d(inputs, pool_size, options.strides.value_or(pool_size), {options.padding, options.data_format});
}

Tensor average_pooling1d(const Tensor& inputs, int64_t pool_size, const PoolingOptions<int64_t>& options) {
  return avg_pool1d(inputs, pool_size, options.strides.value_or(pool_size), {options.padding, options.data_format});
}

Tensor average_pooling2d(const Tensor& inputs, Size2 pool_size, const PoolingOptions<Size2>& options) {
  return avg_pool2d(inputs, pool_size, options.strides.value_or(pool_size), {options.padding, options.data_format});
}

MaxPooling1D::MaxPooling1D(int64_t pool_size, const PoolingOptions<int64_t>& options)
    : Lambda([=](const Tensor& inputs) { return max_pooling1d(inputs, pool_size, options); }, "", "max_pooling1d") {}

MaxPooling2D::MaxPooling2D(Size2 pool_size, const PoolingOptions<Size2>& options)
    : Lambda([=](const Tensor& inputs) { return max_pooling2d(inputs, pool_size, options); }, "", "max_pooling2d") {}

AveragePooling1D::AveragePooling1D(int64_t pool_size, const PoolingOptions<int64_t>& options)
    : Lambda([=](const Tensor& inputs) { return average_pooling1d(inputs, pool_size, options); }, "",
             "average_pooling1d") {}

AveragePooling2D::AveragePooling2D(Size2 pool_size, const PoolingOptions<Size2>& options)
    : Lambda([=](const Tensor& inputs) { return average_pooling2d(inputs, pool_size, options); }, "",
             "average_pooling2d") {}

Tensor global_average_pooling(const Tensor& inputs, DataFormat data_format) {
  return reduce_mean(inputs, spatial_axes("global_average_pooling", inputs, data_format));
}

Tensor global_max_pooling(const Tensor& inputs, DataFormat data_format) {
  return reduce_max(inputs, spatial_axes("global_max_pooling", inputs, data_format));
}

}  // namespace reckon::layers
