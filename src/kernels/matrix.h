#pragma once

#include <cstdint>

namespace reckon::kernels {

/// A borrowed row-major matrix. `stride` is the distance between rows, so a range of columns is a matrix too.
template <class T>
struct MatrixView {
  T* data = nullptr;
  int64_t rows = 0;
  int64_t cols = 0;
  int64_t stride = cols;

  [[nodiscard]] T* row(int64_t i) const { return data + i * stride; }
  [[nodiscard]] MatrixView columns(int64_t first, int64_t count) const { return {data + first, rows, count, stride}; }
  [[nodiscard]] MatrixView row_range(int64_t first, int64_t count) const { return {row(first), count, cols, stride}; }
  operator MatrixView<const T>() const { return {data, rows, cols, stride}; }
};

using Matrix = MatrixView<float>;
using ConstMatrix = MatrixView<const float>;

}  // namespace reckon::kernels
