#include "reckon/nn/transposed_convolution.h"

#include <algorithm>

#include "nn/layers/common.h"
#include "reckon/ops/array.h"
#include "reckon/ops/convolution_variants.h"
#include "reckon/ops/nn.h"

namespace reckon::layers {

Tensor conv2d_transpose(const Tensor& inputs, int64_t filters, Size2 kernel_size,
                        const ConvolutionOptions<Size2>& options) {
  constexpr std::string_view kKind = "conv2d_transpose";
  const VariableScope scope = layer_scope(options.name, kKind);
  if (inputs.shape().rank() != 4) {
    fail("{} needs inputs of rank 4, with a batch and channels, not of shape {}.", kKind, inputs.shape());
  }
  expect_positive(kKind, "filter", filters);
  expect_positive(kKind, "place in its kernel_size", std::min(kernel_size.height, kernel_size.width));
  expect_positive(kKind, "place in its strides", std::min(options.strides.height, options.strides.width));
  const auto grown = [&](int64_t axis, int64_t Size2::* side) {
    const int64_t stride = options.strides.*side, span = (kernel_size.*side - 1) * options.dilation_rate.*side + 1;
    const int64_t overhang = options.padding == Padding::kValid ? std::max<int64_t>(span - stride, 0) : 0;
    return known_size(kKind, inputs, axis) * stride + overhang;
  };
  const bool channels_first = options.data_format == DataFormat::kChannelsFirst;
  const int64_t top = channels_first ? 2 : 1, channels = known_size(kKind, inputs, channels_first ? 1 : 3);
  Tensors sizes{dimension(inputs, 0), grown(top, &Size2::height), grown(top + 1, &Size2::width)};
  sizes.emplace(channels_first ? sizes.begin() + 1 : sizes.end(), filters);

  Tensor outputs = reckon::conv2d_transpose(
      inputs, kernel_for(inputs, {kernel_size.height, kernel_size.width, filters, channels}, options), sizes,
      {options.strides, options.padding, options.data_format, options.dilation_rate});
  if (options.use_bias) outputs = bias_add(outputs, bias_for(inputs, filters, options), options.data_format);
  return options.activation ? options.activation(outputs) : outputs;
}

}  // namespace reckon::layers
