// Where the windows of a convolution or a pooling lie. The ops take images with their channels last.
#pragma once

#include "base/function_ref.h"
#include "graph/op.h"
#include "reckon/ops/convolution.h"

namespace reckon {

/// Windows along one axis of the input. Sizes may be unknown.
struct WindowAxis {
  int64_t size;  ///< Of the input.
  int64_t taps;  ///< The entries of one window.
  int64_t stride;
  int64_t dilation;
  int64_t count = Shape::kUnknown;  ///< Of windows.
  int64_t padding = 0;              ///< Before the input.
};

struct Windows {
  /// From the attributes of `window_attrs`.
  Windows(const Node& node, const Shape& input, Size2 taps);

  [[nodiscard]] Shape result_shape(int64_t depth) const { return {batch, rows.count, columns.count, depth}; }
  [[nodiscard]] int64_t per_image() const { return rows.count * columns.count; }

  /// Calls visit(tap, pixel) for each tap of a window, in order. Windows and pixels are numbered through the whole
  /// batch, and the pixel is -1 in the padding.
  template <class Visit>
  void for_each_tap(int64_t window, const Visit& visit) const {
    const int64_t image = window / per_image(), place = window % per_image();
    const int64_t top = place / columns.count * rows.stride - rows.padding;
    const int64_t left = place % columns.count * columns.stride - columns.padding;
    for (int64_t i = 0, tap = 0; i < rows.taps; ++i) {
      for (int64_t j = 0; j < columns.taps; ++j) {
        const int64_t y = top + i * rows.dilation, x = left + j * columns.dilation;
        const bool is_inside = y >= 0 && y < rows.size && x >= 0 && x < columns.size;
        visit(tap++, is_inside ? (image * rows.size + y) * columns.size + x : -1);
      }
    }
  }

  /// Calls task(first, end) on the pool, for runs of windows that share no image, and so no pixel.
  void for_each_part(FunctionRef<void(int64_t, int64_t)> task) const;

  int64_t batch;
  int64_t channels;
  WindowAxis rows;
  WindowAxis columns;
};

Attrs window_attrs(Size2 strides, Size2 dilations, Padding padding);

/// Applies `op`, which takes images with their channels last, to images (of rank 4) or sequences (3) in either format.
/// A sequence becomes an image of one row.
Tensor on_images(std::string_view name, const Tensor& input, int rank, DataFormat format,
                 FunctionRef<Tensor(const Tensor&)> op);

}  // namespace reckon
