#pragma once

#include <cstdint>

namespace reckon::kernels {

/// Some pixels of an image with its channels last. They span fewer than 2³¹ elements.
struct PoolWindow {
  int64_t first;  ///< The place of its first element.
  int64_t rows;
  int64_t columns;
  int64_t line;
  int64_t channels;
};

/// For each channel, the largest element or NaN, and the place of the first that is larger than all before it.
void pick_largest(const float* images, const PoolWindow& window, float* largest, int64_t* places);

}  // namespace reckon::kernels
