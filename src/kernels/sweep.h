// What the convolution kernels share. A task copies the pixels under a band of windows once, with their margins of
// zeros. In that copy each entry of each window lies at the window's offset plus the entry's.
#pragma once

#include <span>
#include <vector>

#include "base/function_ref.h"
#include "kernels/matrix.h"
#include "tensor/buffer.h"

namespace reckon::kernels {

struct Progression {
  int64_t first = 0;
  int64_t step = 1;

  int64_t operator[](int64_t i) const { return first + i * step; }
};

/// Window i reads source[i] + t · spacing with the filters' tap[t], and its sum goes to target[i].
struct SweepAxis {
  int64_t source_size;
  int64_t target_size;
  int64_t windows;
  int64_t taps;
  int64_t spacing;
  Progression source;
  Progression tap;
  Progression target;

  /// The pixels that `count` windows in a row lie on.
  [[nodiscard]] int64_t span(int64_t count) const;
};

/// Windows over a source of `channels`, for a target of `depth`.
struct SweepSizes {
  int64_t batch;
  SweepAxis rows;
  SweepAxis columns;
  int64_t channels;
  int64_t depth;
};

/// Each tap is a matrix [channels, depth], or its transpose.
struct SweepFilters {
  const float* data;
  int64_t taps_per_row;
  bool transposed;

  /// Fills `panel` with some columns of the matrix [taps · channels, depth], from `first` on.
  void pack(const SweepSizes& sizes, int64_t first, Matrix panel) const;
};

/// Cuts the windows into bands, which are some rows of one image or several small images, and the depth into panels.
/// A thread has one at a time.
class Sweep {
 public:
  struct Band {
    int64_t image;
    int64_t row;
    int64_t images;
    int64_t rows;
    const float* pixels;
    std::span<const int64_t> windows;
  };

  /// A run of panels.
  struct Panels {
    int64_t first;
    int64_t end;
    int64_t width;

    /// Calls visit(first column, width).
    void for_each(FunctionRef<void(int64_t, int64_t)> visit) const;
  };

  Sweep(const SweepSizes& sizes, int64_t windows_per_band);

  /// The distances between the lines and the pixels of a band's copy.
  [[nodiscard]] int64_t line() const { return line_; }
  [[nodiscard]] int64_t pixel() const { return pixel_; }
  /// Lists where the results of a whole band go, from that of its first window.
  void list_targets(std::vector<int64_t>& places) const;
  [[nodiscard]] int64_t target_of(const Band& band) const;

  // These spread over the pool.
  void for_each_panel(FunctionRef<void(int64_t, int64_t)> visit) const;
  void for_each_band(const float* source, FunctionRef<void(const Band&, Panels)> visit) const;
  /// Calls add(band, panels, sums, resume), which adds the band's share to `sums`, or without `resume` stores it there.
  /// The order of the additions does not depend on the number of threads.
  void sum_over_bands(const float* source, std::span<float> total,
                      FunctionRef<void(const Band&, Panels, float*, bool)> add) const;

 private:
  [[nodiscard]] bool is_large() const;
  [[nodiscard]] int64_t runs_of_panels(int64_t tasks) const;
  [[nodiscard]] Panels panels_of(int64_t run, int64_t runs) const;
  void for_each_task(int64_t count, FunctionRef<void(int64_t)> task) const;
  [[nodiscard]] Band copy_band(const float* source, int64_t index) const;

  SweepSizes sizes_;
  int64_t panel_width_;
  int64_t panels_;
  int64_t rows_per_band_;
  int64_t bands_per_image_;
  int64_t images_per_band_;
  int64_t bands_;
  int64_t height_;  // Of one image in a band's copy.
  int64_t width_;
  int64_t pixel_;
  int64_t line_;
  std::span<const int64_t> windows_;
};

struct Steps {
  int64_t count = 1;
  int64_t step = 0;
};

/// Fills `offsets` with those of three nested loops, and returns them.
std::span<const int64_t> list_offsets(std::vector<int64_t>& offsets, Steps outer, Steps middle = {}, Steps inner = {});

inline float* floats_in(Buffer& buffer, int64_t count) {
  buffer.reserve(count * sizeof(float));
  return reinterpret_cast<float*>(buffer.data());
}

}  // namespace reckon::kernels
