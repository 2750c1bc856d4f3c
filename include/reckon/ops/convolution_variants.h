// Convolutions that are built on `conv2d`, and take its options.
#pragma once

#include "reckon/graph/tensor.h"
#include "reckon/ops/convolution.h"
#include "reckon/ops/sizes.h"

namespace reckon {

/// The gradient of a `conv2d` for its input, which has `output_shape`. So with strides it makes images larger.
/// `filters` is [height, width, output channels, input channels].
Tensor conv2d_transpose(const Tensor& input, const Tensor& filters, const Sizes& output_shape,
                        const Conv2dOpOptions& options = {});

/// Convolves each channel by itself. `filters` is [height, width, channels, multiplier], all known, and channel c
/// gives the results from c · multiplier on. Costs as much as a `conv2d` with that many results.
Tensor depthwise_conv2d(const Tensor& input, const Tensor& filters, const Conv2dOpOptions& options = {});

}  // namespace reckon
