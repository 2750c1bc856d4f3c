#pragma once

#include <cstdint>

#include "reckon/nn/layers.h"

namespace reckon::layers {

/// The layer that undoes the shape of a `conv2d`: with Padding::kSame, images grow by the factor `strides`. Their
/// height and width must be known. The kernel is [height, width, filters, input channels], as in TF.
Tensor conv2d_transpose(const Tensor& inputs, int64_t filters, Size2 kernel_size,
                        const ConvolutionOptions<Size2>& options = {});

}  // namespace reckon::layers
