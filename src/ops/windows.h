// Where the windows of a convolution or a pooling lie. The ops take images with their channels last.
#pragma once

#include "base/function_ref.h"
#include "graph/op.h"
#include "kernels/convolution.h"
#include "reckon/ops/convolution.h"

namespace reckon {

using kernels::WindowAxis;

/// Sizes may be unknown.
struct Windows {
  /// From the attributes of `window_attrs`.
  Windows(const Node& node, const Shape& input, Size2 taps);

  [[nodiscard]] Shape result_shape(int64_t depth) const { return {batch, rows.count, columns.count, depth}; }
  [[nodiscard]] kernels::ConvolutionSizes sizes(int64_t depth) const { return {batch, rows, columns, channels, depth}; }
  [[nodiscard]] int64_t per_image() const { return rows.count * columns.count; }

  /// Where a window starts, which may be in the padding. Windows are numbered through the whole batch.
  struct Corner {
    int64_t image;
    int64_t top;
    int64_t left;
  };
  [[nodiscard]] Corner corner(int64_t window) const {
    const int64_t row = window / columns.count;
    return {row / rows.count, row % rows.count * rows.stride - rows.padding,
            window % columns.count * columns.stride - columns.padding};
  }
  /// The place in the input of a pixel's first channel.
  [[nodiscard]] int64_t place(int64_t image, int64_t y, int64_t x) const {
    return ((image * rows.size + y) * columns.size + x) * channels;
  }

  /// Calls task(first, end) on the pool, for runs of windows that share no image, and so no pixel.
  void for_each_part(FunctionRef<void(int64_t, int64_t)> task) const;

  int64_t batch;
  int64_t channels;
  WindowAxis rows;
  WindowAxis columns;
};

Attrs window_attrs(Size2 strides, Size2 dilations, Padding padding);

/// Whether a convolution, or a gradient of one, has filters [height, width, channels, 1] that keep the channels apart.
inline bool is_depthwise(const Node& node) { return node.attrs.find<bool>("depthwise") != nullptr; }

/// Applies `op`, which takes images with their channels last, to images (of rank 4) or sequences (3) in either format.
/// A sequence becomes an image of one row.
Tensor on_images(std::string_view name, const Tensor& input, int rank, DataFormat format,
                 FunctionRef<Tensor(const Tensor&)> op);

}  // namespace reckon
