// Convolution of float32 images with their channels last, and its two gradients. Each spreads over the pool, and its
// result does not depend on the number of threads.
#pragma once

#include <cstdint>

namespace reckon::kernels {

/// Windows along one axis of the input.
struct WindowAxis {
  int64_t size;  ///< Of the input.
  int64_t taps;  ///< The entries of one window.
  int64_t stride;
  int64_t dilation;
  int64_t count = -1;   ///< Of windows.
  int64_t padding = 0;  ///< Before the input.
};

/// The filters are [rows.taps, columns.taps, channels, depth], and the result [batch, rows.count, columns.count,
/// depth].
struct ConvolutionSizes {
  int64_t batch;
  WindowAxis rows;
  WindowAxis columns;
  int64_t channels;
  int64_t depth;
};

/// Whether the functions below may be called. They refuse empty arrays, and windows that skip most of what they span.
bool can_convolve(const ConvolutionSizes& sizes);

void convolve(const ConvolutionSizes& sizes, const float* input, const float* filters, float* result);
/// These take the result's gradient, and fill in that of the input or of the filters.
void convolve_back_to_input(const ConvolutionSizes& sizes, float* input, const float* filters, const float* result);
void convolve_back_to_filters(const ConvolutionSizes& sizes, const float* input, float* filters, const float* result);

}  // namespace reckon::kernels
