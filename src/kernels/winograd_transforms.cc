#include "kernels/winograd_transforms.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/winograd_transforms.cc"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace reckon::kernels::HWY_NAMESPACE {
namespace {

// Each matrix has its size, and gives entry i of its product with a column (a, b, c, d).
struct WindowMatrix {
  static constexpr int kRows = 4, kCols = 4;
  static HWY_INLINE Vec times(int i, Vec a, Vec b, Vec c, Vec d) {
    return i == 0 ? hn::Sub(a, c) : i == 1 ? hn::Add(b, c) : i == 2 ? hn::Sub(c, b) : hn::Sub(b, d);
  }
};

struct CellMatrix {
  static constexpr int kRows = 2, kCols = 4;
  static HWY_INLINE Vec times(int i, Vec a, Vec b, Vec c, Vec d) {
    return i == 0 ? hn::Add(a, hn::Add(b, c)) : hn::Sub(hn::Sub(b, c), d);
  }
};

struct TransposedCellMatrix {
  static constexpr int kRows = 4, kCols = 2;
  static HWY_INLINE Vec times(int i, Vec a, Vec b, Vec, Vec) {
    return i == 0 ? a : i == 1 ? hn::Add(a, b) : i == 2 ? hn::Sub(a, b) : hn::Neg(b);
  }
};

HWY_INLINE Vec halved(Vec x) { return hn::Mul(x, splat(0.5F)); }

struct FilterMatrix {
  static constexpr int kRows = 4, kCols = 3;
  static HWY_INLINE Vec times(int i, Vec a, Vec b, Vec c, Vec) {
    return i == 0 ? a : i == 3 ? c : halved(hn::Add(hn::Add(a, c), i == 1 ? b : hn::Neg(b)));
  }
};

struct TransposedFilterMatrix {
  static constexpr int kRows = 3, kCols = 4;
  static HWY_INLINE Vec times(int i, Vec a, Vec b, Vec c, Vec d) {
    return i == 1 ? halved(hn::Sub(b, c)) : hn::Add(i == 0 ? a : d, halved(hn::Add(b, c)));
  }
};

// M X Mᵀ, where load(i, j) gives the entries of X, and store(i, j, entry) takes those of the result.
template <class M, class Load, class Store>
HWY_INLINE void transform(const Load& load, const Store& store) {
  const auto entry = [&](int i, int j)
                         RECKON_SIMD_LAMBDA { return i < M::kCols && j < M::kCols ? load(i, j) : zeros(); };
  HWY_UNROLL(4)
  for (int i = 0; i < M::kRows; ++i) {
    const auto column = [&](int j) RECKON_SIMD_LAMBDA {
      return M::times(i, entry(0, j), entry(1, j), entry(2, j), entry(3, j));
    };
    const Vec a = column(0), b = column(1), c = column(2), d = column(3);
    HWY_UNROLL(4)
    for (int j = 0; j < M::kRows; ++j) store(i, j, M::times(j, a, b, c, d));
  }
}

// The same between two grids of pixels, each with the distances between its lines and its pixels.
template <class M>
HWY_INLINE void transform_grid(const float* from, int64_t from_line, int64_t from_pixel, float* to, int64_t to_line,
                               int64_t to_pixel, int64_t channels) {
  for_each_vector(channels, [&](int64_t c, auto access) RECKON_SIMD_LAMBDA {
    transform<M>([&](int i, int j)
                     RECKON_SIMD_LAMBDA { return access.load(from + c + i * from_line + j * from_pixel); },
                 [&](int i, int j, Vec x) RECKON_SIMD_LAMBDA { access.store(x, to + c + i * to_line + j * to_pixel); });
  });
}

HWY_INLINE bool has(const Cell& cell, int i, int j) {
  return (i == 0 || cell.has_two_rows) && (j == 0 || cell.has_two_columns);
}

void windows_to_planes(const float* pixels, std::span<const int64_t> windows, int64_t line, int64_t pixel, Planes out) {
  for (const int64_t window : windows) {
    transform_grid<WindowMatrix>(pixels + window, line, pixel, out.data, 4 * out.distance, out.distance, out.width);
    out.data += out.width;
  }
}

void planes_to_cells(Planes products, const Cells& cells, float* out) {
  const int64_t line = cells.line, pixel = cells.pixel;
  for (const Cell cell : cells.list) {
    for_each_vector(cells.channels, [&](int64_t c, auto access) RECKON_SIMD_LAMBDA {
      transform<CellMatrix>([&](int i, int j) RECKON_SIMD_LAMBDA { return access.load(products[4 * i + j] + c); },
                            [&](int i, int j, Vec x) RECKON_SIMD_LAMBDA {
                              if (has(cell, i, j)) access.store(x, out + cell.offset + c + i * line + j * pixel);
                            });
    });
    products.data += products.width;
  }
}

void cells_to_planes(const float* pixels, const Cells& cells, Planes out) {
  const int64_t line = cells.line, pixel = cells.pixel;
  for (const Cell cell : cells.list) {
    for_each_vector(cells.channels, [&](int64_t c, auto access) RECKON_SIMD_LAMBDA {
      transform<TransposedCellMatrix>(
          [&](int i, int j) RECKON_SIMD_LAMBDA {
            return has(cell, i, j) ? access.load(pixels + cell.offset + c + i * line + j * pixel) : zeros();
          },
          [&](int i, int j, Vec x) RECKON_SIMD_LAMBDA { access.store(x, out[4 * i + j] + c); });
    });
    out.data += out.width;
  }
}

void filters_to_planes(const float* filters, Planes out) {
  transform_grid<FilterMatrix>(filters, 3 * out.width, out.width, out.data, 4 * out.distance, out.distance, out.width);
}

void planes_to_filters(Planes sums, float* out) {
  transform_grid<TransposedFilterMatrix>(sums.data, 4 * sums.distance, sums.distance, out, 3 * sums.width, sums.width,
                                         sums.width);
}

}  // namespace
}  // namespace reckon::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reckon::kernels {

HWY_EXPORT(windows_to_planes);
HWY_EXPORT(planes_to_cells);
HWY_EXPORT(cells_to_planes);
HWY_EXPORT(filters_to_planes);
HWY_EXPORT(planes_to_filters);

void windows_to_planes(const float* pixels, std::span<const int64_t> windows, int64_t line, int64_t pixel, Planes out) {
  HWY_DYNAMIC_DISPATCH(windows_to_planes)(pixels, windows, line, pixel, out);
}

void planes_to_cells(Planes products, const Cells& cells, float* out) {
  HWY_DYNAMIC_DISPATCH(planes_to_cells)(products, cells, out);
}

void cells_to_planes(const float* pixels, const Cells& cells, Planes out) {
  HWY_DYNAMIC_DISPATCH(cells_to_planes)(pixels, cells, out);
}

void filters_to_planes(const float* filters, Planes out) { HWY_DYNAMIC_DISPATCH(filters_to_planes)(filters, out); }

void planes_to_filters(Planes sums, float* out) { HWY_DYNAMIC_DISPATCH(planes_to_filters)(sums, out); }

}  // namespace reckon::kernels
#endif
