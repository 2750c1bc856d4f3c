// Ops that slide a window over batches of float images, or of sequences.
#pragma once

#include <cstdint>

#include "reckon/graph/tensor.h"

namespace reckon {

enum class Padding {
  kValid,  ///< Windows lie within the input.
  kSame,   ///< There are ⌈size / stride⌉ windows. Of an odd amount of padding, the larger half goes at the end.
};

enum class DataFormat {
  kChannelsLast,   ///< [batch, height, width, channels], or [batch, width, channels].
  kChannelsFirst,  ///< [batch, channels, height, width], or [batch, channels, width]. Costs two transposes.
};

/// A height and a width, or one number for both: `{3, 1}`, `3`.
struct Size2 {
  constexpr Size2(int64_t both) : height(both), width(both) {}
  constexpr Size2(int64_t rows, int64_t columns) : height(rows), width(columns) {}

  int64_t height;
  int64_t width;
};

struct Conv2dOpOptions {
  Size2 strides = 1;
  Padding padding = Padding::kValid;
  DataFormat data_format = DataFormat::kChannelsLast;
  Size2 dilations = 1;
};
/// `filters` is [height, width, input channels, output channels].
Tensor conv2d(const Tensor& input, const Tensor& filters, const Conv2dOpOptions& options = {});

struct Conv1dOpOptions {
  int64_t stride = 1;
  Padding padding = Padding::kValid;
  DataFormat data_format = DataFormat::kChannelsLast;
  int64_t dilations = 1;
};
/// `filters` is [width, input channels, output channels].
Tensor conv1d(const Tensor& input, const Tensor& filters, const Conv1dOpOptions& options = {});

struct PoolOpOptions {
  Padding padding = Padding::kValid;
  DataFormat data_format = DataFormat::kChannelsLast;
};
/// The first of a window's equal winners gets the gradient.
Tensor max_pool2d(const Tensor& input, Size2 ksize, Size2 strides, const PoolOpOptions& options = {});
Tensor max_pool1d(const Tensor& input, int64_t ksize, int64_t strides, const PoolOpOptions& options = {});
/// Padding does not count toward an average.
Tensor avg_pool2d(const Tensor& input, Size2 ksize, Size2 strides, const PoolOpOptions& options = {});
Tensor avg_pool1d(const Tensor& input, int64_t ksize, int64_t strides, const PoolOpOptions& options = {});

}  // namespace reckon
