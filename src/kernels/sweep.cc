#include "kernels/sweep.h"

#include <algorithm>

#include "base/thread_pool.h"
#include "kernels/indirect.h"
#include "kernels/pack.h"
#include "kernels/tiles.h"

namespace reckon::kernels {
namespace {

constexpr int64_t kMostPartialSums = 16;
constexpr int64_t kPartialSumFloats = 1 << 18;  // For all of them together.
constexpr int64_t kFloatsPerAddition = 4096;
constexpr int64_t kTasksPerThread = 2;
constexpr double kLargeSweep = 1 << 20;  // Multiply-adds that repay waking the pool.
constexpr int64_t kFloatsPerLine = 16;

int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

}  // namespace

int64_t SweepAxis::span(int64_t count) const {
  return (count - 1) * source.step + std::max<int64_t>(taps - 1, 0) * spacing + 1;
}

void SweepFilters::pack(const SweepSizes& sizes, int64_t first, Matrix panel) const {
  const auto& [batch, rows, columns, channels, depth] = sizes;
  for (int64_t i = 0; i < rows.taps * columns.taps; ++i) {
    const int64_t tap = rows.tap[i / columns.taps] * taps_per_row + columns.tap[i % columns.taps];
    const float* weights = data + tap * channels * depth;
    kernels::pack(transposed ? ConstMatrix{weights + first * channels, panel.cols, channels}
                             : ConstMatrix{weights + first, channels, panel.cols, depth},
                  transposed, panel.row_range(i * channels, channels));
  }
}

void Sweep::Panels::for_each(FunctionRef<void(int64_t, int64_t)> visit) const {
  for (int64_t column = first; column < end; column += width) visit(column, std::min(width, end - column));
}

Sweep::Sweep(const SweepSizes& sizes, int64_t windows_per_band)
    : sizes_(sizes), panel_width_(indirect_panel_width()), panels_(ceil_div(sizes.depth, panel_width_)) {
  const auto& [batch, rows, columns, channels, depth] = sizes;
  const int64_t per_image = rows.windows * columns.windows;
  rows_per_band_ = ceil_div(rows.windows, ceil_div(per_image, windows_per_band));
  bands_per_image_ = ceil_div(rows.windows, rows_per_band_);
  images_per_band_ = std::clamp<int64_t>(windows_per_band / per_image, 1, batch);
  bands_ = ceil_div(batch, images_per_band_) * bands_per_image_;

  height_ = rows.span(rows_per_band_);
  width_ = columns.span(columns.windows);
  // Pixels that lay a multiple of four cache lines apart would crowd into a few of the cache's sets.
  pixel_ = channels % (4 * kFloatsPerLine) == 0 ? channels + kFloatsPerLine : channels;
  line_ = width_ * pixel_;
  thread_local std::vector<int64_t> windows;
  windows_ = list_offsets(windows, {images_per_band_, height_ * line_}, {rows_per_band_, rows.source.step * line_},
                          {columns.windows, columns.source.step * pixel_});
}

void Sweep::list_targets(std::vector<int64_t>& places) const {
  const auto& [batch, rows, columns, channels, depth] = sizes_;
  const int64_t line = columns.target_size * depth;
  list_offsets(places, {images_per_band_, rows.target_size * line}, {rows_per_band_, rows.target.step * line},
               {columns.windows, columns.target.step * depth});
}

int64_t Sweep::target_of(const Band& band) const {
  const auto& [batch, rows, columns, channels, depth] = sizes_;
  return ((band.image * rows.target_size + rows.target[band.row]) * columns.target_size + columns.target[0]) * depth;
}

void Sweep::for_each_panel(FunctionRef<void(int64_t, int64_t)> visit) const {
  for_each_task(panels_, [&](int64_t panel) { panels_of(panel, panels_).for_each(visit); });
}

void Sweep::for_each_band(const float* source, FunctionRef<void(const Band&, Panels)> visit) const {
  const int64_t runs = runs_of_panels(bands_);
  for_each_task(bands_ * runs,
                [&](int64_t task) { visit(copy_band(source, task / runs), panels_of(task % runs, runs)); });
}

void Sweep::sum_over_bands(const float* source, std::span<float> total,
                           FunctionRef<void(const Band&, Panels, float*, bool)> add) const {
  const int64_t size = std::ssize(total);
  const int64_t parts = std::clamp<int64_t>(kPartialSumFloats / size, 1, std::min(bands_, kMostPartialSums));
  const int64_t runs = runs_of_panels(parts);
  thread_local Buffer buffer;
  float* others = floats_in(buffer, (parts - 1) * size);
  const auto sums_of = [&](int64_t part) { return part == 0 ? total.data() : others + (part - 1) * size; };

  for_each_task(parts * runs, [&](int64_t task) {
    const int64_t part = task / runs, first = bands_ * part / parts;
    for (int64_t band = first; band < bands_ * (part + 1) / parts; ++band) {
      add(copy_band(source, band), panels_of(task % runs, runs), sums_of(part), band > first);
    }
  });
  for_each_task(parts == 1 ? 0 : ceil_div(size, kFloatsPerAddition), [&](int64_t task) {
    const int64_t first = task * kFloatsPerAddition, count = std::min(kFloatsPerAddition, size - first);
    for (int64_t part = 1; part < parts; ++part) {
      tile_kernel(TileOp::kAdd)(
          {.x = {&total[first]}, .y = {sums_of(part) + first}, .out = &total[first], .rows = 1, .cols = count});
    }
  });
}

bool Sweep::is_large() const {
  const auto& [batch, rows, columns, channels, depth] = sizes_;
  const auto sums = static_cast<double>(batch * rows.windows * columns.windows * depth);
  return sums * static_cast<double>(rows.taps * columns.taps * channels + 1) >= kLargeSweep;
}

// Each run of panels copies the band again, so there are several only if the threads would lack tasks.
int64_t Sweep::runs_of_panels(int64_t tasks) const {
  return is_large() && num_threads() > 1 ? std::min(ceil_div(kTasksPerThread * num_threads(), tasks), panels_) : 1;
}

Sweep::Panels Sweep::panels_of(int64_t run, int64_t runs) const {
  const auto column = [&](int64_t i) { return std::min(panels_ * i / runs * panel_width_, sizes_.depth); };
  return {column(run), column(run + 1), panel_width_};
}

void Sweep::for_each_task(int64_t count, FunctionRef<void(int64_t)> task) const {
  if (is_large()) return parallel_for(count, task);
  for (int64_t i = 0; i < count; ++i) task(i);
}

Sweep::Band Sweep::copy_band(const float* source, int64_t index) const {
  const auto& [batch, rows, columns, channels, depth] = sizes_;
  thread_local Buffer buffer;
  float* pixels = floats_in(buffer, images_per_band_ * height_ * line_);
  Band band{.image = index / bands_per_image_ * images_per_band_, .row = index % bands_per_image_ * rows_per_band_};
  band.images = std::min(images_per_band_, batch - band.image);
  band.rows = std::min(rows_per_band_, rows.windows - band.row);
  band.pixels = pixels;
  band.windows = windows_.first(band.images * band.rows * columns.windows);

  const int64_t margin = std::clamp<int64_t>(-columns.source[0], 0, width_);
  const int64_t left = std::clamp<int64_t>(columns.source[0], 0, columns.source_size);
  const int64_t count = std::min(width_ - margin, columns.source_size - left);
  for (int64_t i = 0; i < band.images && rows.taps * columns.taps > 0; ++i) {
    for (int64_t j = 0; j < rows.span(band.rows); ++j) {
      const int64_t y = rows.source[band.row] + j;
      ConstMatrix inside{source, 0, channels};
      if (y >= 0 && y < rows.source_size) {
        inside = inside.row_range(((band.image + i) * rows.source_size + y) * columns.source_size + left, count);
      }
      copy_with_margins(inside, margin, {pixels + (i * height_ + j) * line_, width_, channels, pixel_});
    }
  }
  return band;
}

std::span<const int64_t> list_offsets(std::vector<int64_t>& offsets, Steps outer, Steps middle, Steps inner) {
  offsets.resize(outer.count * middle.count * inner.count);
  auto next = offsets.begin();
  for (int64_t i = 0; i < outer.count; ++i) {
    for (int64_t j = 0; j < middle.count; ++j) {
      for (int64_t k = 0; k < inner.count; ++k) *next++ = i * outer.step + j * middle.step + k * inner.step;
    }
  }
  return offsets;
}

}  // namespace reckon::kernels
