// cell = Aᵀ [(G filter Gᵀ) ⊙ (Bᵀ window B)] A, where the window is 4 by 4. Summed over the channels, each of the 16
// entries of the middle is a matrix product, of one plane of the windows with one of the filters.
#include "kernels/winograd.h"

#include <algorithm>
#include <array>

#include "kernels/indirect.h"
#include "kernels/winograd_transforms.h"

namespace reckon::kernels {
namespace {

constexpr int64_t kPlanes = 16, kTaps = 9;
constexpr int64_t kCellsPerBand = 96;
constexpr int64_t kCellsPerProduct = 24;  // Their planes stay in the caches between the transforms and the products.
constexpr int64_t kCellsPerSum = 64;      // For the filters' gradient, where they are the terms.
constexpr int64_t kLeastChannels = 12, kLeastSide = 4;

SweepSizes in_cells(SweepSizes sizes) {
  for (SweepAxis* axis : {&sizes.rows, &sizes.columns}) {
    axis->windows = (axis->windows + 1) / 2;
    axis->taps = 4;
    axis->source.step = axis->target.step = 2;
  }
  return sizes;
}

// The planes of up to `cells` cells, `width` floats each. They lie a little apart, so as not to share the cache's sets.
Planes planes_in(Buffer& buffer, int64_t cells, int64_t width) {
  constexpr int64_t kFloatsPerLine = 16;
  const int64_t distance = cells * width + kFloatsPerLine;
  return {floats_in(buffer, kPlanes * distance), distance, width};
}

// What a thread needs for a band.
struct Workspace {
  Buffer windows;
  Buffer products;
  std::vector<Cell> cells;

  static Workspace& for_band(const SweepSizes& sizes, const Sweep::Band& band) {
    thread_local Workspace own;
    const auto& [batch, rows, columns, channels, depth] = sizes;
    own.cells.resize(band.windows.size());
    Cell* cell = own.cells.data();
    for (int64_t image = band.image; image < band.image + band.images; ++image) {
      for (int64_t y = 2 * band.row; y < 2 * (band.row + band.rows); y += 2) {
        for (int64_t x = 0; x < columns.target_size; x += 2, ++cell) {
          cell->offset = ((image * rows.target_size + y) * columns.target_size + x) * depth;
          cell->has_two_rows = y + 1 < rows.target_size;
          cell->has_two_columns = x + 1 < columns.target_size;
        }
      }
    }
    return own;
  }
};

// Offsets with one step, which the calling thread keeps from call to call.
std::span<const int64_t> multiples(size_t which, int64_t count, int64_t step) {
  thread_local std::array<std::vector<int64_t>, 3> lists;
  return list_offsets(lists.at(which), {count, step});
}

}  // namespace

bool suits_winograd(const SweepSizes& sizes) {
  const auto suits = [](const SweepAxis& axis) {
    return axis.taps == 3 && axis.spacing == 1 && axis.source.step == 1 && axis.target.step == 1 &&
           axis.windows >= kLeastSide;
  };
  return suits(sizes.rows) && suits(sizes.columns) && std::min(sizes.channels, sizes.depth) >= kLeastChannels;
}

void convolve_by_winograd(const SweepSizes& sizes, const float* source, const SweepFilters& filters, float* target) {
  const Sweep sweep(in_cells(sizes), kCellsPerBand);
  const int64_t channels = sizes.channels, depth = sizes.depth, panel_width = indirect_panel_width();
  const auto terms = multiples(0, channels, 1), rows = multiples(1, kCellsPerProduct, channels);
  const int64_t* places = multiples(2, kCellsPerProduct, panel_width).data();
  thread_local Buffer buffer;
  float* transformed = floats_in(buffer, kPlanes * channels * depth);
  const auto panel = [&](int64_t first, int64_t width) {
    return Planes{transformed + kPlanes * channels * first, channels * width, channels * width};
  };

  sweep.for_each_panel([&](int64_t first, int64_t width) {
    thread_local Buffer packed;
    float* taps = floats_in(packed, kTaps * channels * width);
    filters.pack(sizes, first, {taps, kTaps * channels, width});
    filters_to_planes(taps, panel(first, width));
  });
  sweep.for_each_band(source, [&](const Sweep::Band& band, Sweep::Panels panels) {
    Workspace& space = Workspace::for_band(sizes, band);
    const Planes windows = planes_in(space.windows, kCellsPerProduct, channels);
    const Planes products = planes_in(space.products, kCellsPerProduct, panel_width);
    for (size_t cell = 0; cell < band.windows.size(); cell += kCellsPerProduct) {
      const size_t count = std::min<size_t>(kCellsPerProduct, band.windows.size() - cell);
      windows_to_planes(band.pixels, band.windows.subspan(cell, count), sweep.line(), sweep.pixel(), windows);
      panels.for_each([&](int64_t first, int64_t width) {
        for (int64_t i = 0; i < kPlanes; ++i) {
          multiply_indirectly(
              {windows[i], rows.first(count), terms, {panel(first, width)[i], channels, width}, products[i], places});
        }
        planes_to_cells(products,
                        {std::span(space.cells).subspan(cell, count), sizes.columns.target_size * depth, depth, width},
                        target + first);
      });
    }
  });
}

void correlate_by_winograd(const SweepSizes& sizes, const float* source, const float* target, float* filters) {
  const Sweep sweep(in_cells(sizes), kCellsPerBand);
  const int64_t channels = sizes.channels, depth = sizes.depth, size = channels * depth;
  const auto rows = multiples(0, channels, 1), terms = multiples(1, kCellsPerSum, channels);
  const int64_t* places = multiples(2, channels, depth).data();
  thread_local Buffer buffer;
  float* total = floats_in(buffer, kPlanes * size);

  const auto add_band = [&](const Sweep::Band& band, Sweep::Panels panels, float* sums, bool resume) {
    Workspace& space = Workspace::for_band(sizes, band);
    const Planes windows = planes_in(space.windows, kCellsPerSum, channels);
    const Planes factors = planes_in(space.products, kCellsPerSum, panels.width);
    const int64_t cells = std::ssize(band.windows), parts = (cells + kCellsPerSum - 1) / kCellsPerSum;
    for (int64_t part = 0; part < parts; ++part) {
      const int64_t cell = cells * part / parts, count = cells * (part + 1) / parts - cell;
      windows_to_planes(band.pixels, band.windows.subspan(cell, count), sweep.line(), sweep.pixel(), windows);
      panels.for_each([&](int64_t first, int64_t width) {
        cells_to_planes(target + first,
                        {std::span(space.cells).subspan(cell, count), sizes.columns.target_size * depth, depth, width},
                        factors);
        for (int64_t i = 0; i < kPlanes; ++i) {
          multiply_indirectly({windows[i],
                               rows,
                               terms.first(count),
                               {factors[i], count, width, factors.width},
                               sums + i * size + first,
                               places,
                               resume || part > 0});
        }
      });
    }
  };
  sweep.sum_over_bands(source, {total, static_cast<size_t>(kPlanes * size)}, add_band);
  planes_to_filters({total, size, size}, filters);
}

}  // namespace reckon::kernels
