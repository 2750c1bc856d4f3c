// The transforms of kernels/winograd.h. Each works on all channels of a pixel at once.
#pragma once

#include <cstdint>
#include <span>

namespace reckon::kernels {

/// 16 matrices, one for each entry of a transformed window, cell or filter. Each of those is a row of `width`.
struct Planes {
  float* data;
  int64_t distance;
  int64_t width;

  float* operator[](int64_t i) const { return data + i * distance; }
};

/// 2 by 2 pixels, or fewer at the edge of an image.
struct Cell {
  int64_t offset;
  bool has_two_rows;
  bool has_two_columns;
};

/// Some of the channels of some cells.
struct Cells {
  std::span<const Cell> list;
  int64_t line;
  int64_t pixel;
  int64_t channels;
};

/// Bᵀ window B
void windows_to_planes(const float* pixels, std::span<const int64_t> windows, int64_t line, int64_t pixel, Planes out);
/// Aᵀ products A, and its transpose.
void planes_to_cells(Planes products, const Cells& cells, float* out);
void cells_to_planes(const float* pixels, const Cells& cells, Planes out);
/// G filter Gᵀ, and its transpose. The filters are 9 taps of the planes' width.
void filters_to_planes(const float* filters, Planes out);
void planes_to_filters(Planes sums, float* out);

}  // namespace reckon::kernels
