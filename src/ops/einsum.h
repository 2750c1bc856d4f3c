#pragma once

#include <algorithm>

#include "kernels/matmul.h"
#include "reckon/ops/math.h"

namespace reckon {

/// `matmul` where an operand has more than two axes.
Tensor batch_matmul(const Tensor& a, const Tensor& b, const MatMulOptions& options);

/// out = op(a) · op(b), for either kind of float. Only float32 is tuned.
template <class T>
void multiply_views(kernels::MatrixView<const T> a, kernels::MatrixView<const T> b, const MatMulOptions& options,
                    kernels::MatrixView<T> out) {
  const auto [ta, tb] = options;
  if constexpr (std::same_as<T, float>) {
    kernels::matmul({a, b, ta, tb}, out);
  } else {
    for (int64_t i = 0; i < out.rows; ++i) {
      std::fill_n(out.row(i), out.cols, 0);
      for (int64_t k = 0; k < (ta ? a.rows : a.cols); ++k) {
        const T factor = ta ? a.row(k)[i] : a.row(i)[k];
        for (int64_t j = 0; j < out.cols; ++j) out.row(i)[j] += factor * (tb ? b.row(j)[k] : b.row(k)[j]);
      }
    }
  }
}

}  // namespace reckon
