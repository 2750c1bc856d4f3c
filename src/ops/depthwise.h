// The kernels of a convolution in which each channel has a filter of its own, on the elements of the input, the filters
// and the result, or of their gradients. Each adds to the one that it gives.
#pragma once

#include <algorithm>

#include "base/thread_pool.h"
#include "ops/windows.h"

namespace reckon {

template <class T>
class DepthwiseConvolution {
 public:
  explicit DepthwiseConvolution(const Windows& windows) : windows_(windows) {}

  void forward(const T* input, const T* filters, T* result) const {
    windows_.for_each_part([&](int64_t first, int64_t end) {
      for_each_tap(first, end, [&](int64_t pixel, int64_t tap, int64_t window) {
        add_products(result + window, input + pixel, filters + tap);
      });
    });
  }

  void backward_to_input(T* input, const T* filters, const T* result) const {
    windows_.for_each_part([&](int64_t first, int64_t end) {
      for_each_tap(first, end, [&](int64_t pixel, int64_t tap, int64_t window) {
        add_products(input + pixel, result + window, filters + tap);
      });
    });
  }

  void backward_to_filters(const T* input, T* filters, const T* result, Value& partial_sums) const {
    constexpr int64_t kParts = 16;  // Fixed, so that threads do not change the result.
    const int64_t count = windows_.batch * windows_.per_image();
    const int64_t size = windows_.rows.taps * windows_.columns.taps * windows_.channels;
    partial_sums.reset(kDTypeOf<T>, {kParts, size});
    T* sums = partial_sums.mutable_data<T>().data();
    parallel_for(kParts, [&](int64_t part) {
      std::fill_n(sums + part * size, size, 0);
      for_each_tap(count * part / kParts, count * (part + 1) / kParts, [&](int64_t pixel, int64_t tap, int64_t window) {
        add_products(sums + part * size + tap, input + pixel, result + window);
      });
    });
    for (int64_t i = 0; i < kParts * size; i += size) {
      std::transform(filters, filters + size, sums + i, filters, std::plus());
    }
  }

 private:
  void add_products(T* __restrict sums, const T* __restrict x, const T* __restrict y) const {
    for (int64_t c = 0; c < channels_; ++c) sums[c] += x[c] * y[c];
  }

  // Calls `visit` with the places of a pixel, a tap and a window, for the taps of these windows that are not padding.
  template <class Visit>
  void for_each_tap(int64_t first, int64_t end, const Visit& visit) const {
    const WindowAxis &rows = windows_.rows, &columns = windows_.columns;
    for (int64_t window = first; window < end; ++window) {
      const auto [image, top, left] = windows_.corner(window);
      for (int64_t i = 0, y = top; i < rows.taps; ++i, y += rows.dilation) {
        for (int64_t j = 0, x = left; j < columns.taps && y >= 0 && y < rows.size; ++j, x += columns.dilation) {
          if (x < 0 || x >= columns.size) continue;
          visit(windows_.place(image, y, x), (i * columns.taps + j) * channels_, window * channels_);
        }
      }
    }
  }

  const Windows& windows_;
  int64_t channels_ = windows_.channels;
};

}  // namespace reckon
