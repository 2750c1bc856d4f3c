// An indirect product reads the windows where they lie in a band's copy. The filters' gradient is the same product with
// the offsets of the windows and of their entries exchanged.
#include "kernels/convolution.h"

#include <algorithm>
#include <numeric>

#include "kernels/indirect.h"
#include "kernels/sweep.h"
#include "kernels/winograd.h"

namespace reckon::kernels {
namespace {

constexpr int64_t kWindowsPerBand = 256;

SweepAxis forward_along(const WindowAxis& axis) {
  return {axis.size, axis.count, axis.count, axis.taps, axis.dilation, {-axis.padding, axis.stride}};
}

// The input's pixels phase, phase + stride, ... are all read by the same taps, so their gradient is a convolution of
// the result's gradient with those taps, in reverse.
SweepAxis backward_along(const WindowAxis& axis, int64_t phase) {
  const auto distance = [&](int64_t tap) { return phase + axis.padding - tap * axis.dilation; };
  int64_t last = axis.taps - 1;
  while (last >= 0 && distance(last) % axis.stride != 0) --last;
  const int64_t common = std::gcd(axis.stride, axis.dilation), period = axis.stride / common;
  return {.source_size = axis.count,
          .target_size = axis.size,
          .windows = (axis.size - phase + axis.stride - 1) / axis.stride,
          .taps = last < 0 ? 0 : last / period + 1,
          .spacing = axis.dilation / common,
          .source = {distance(last) / axis.stride, 1},
          .tap = {last, -period},
          .target = {phase, axis.stride}};
}

SweepSizes forward_sweep(const ConvolutionSizes& sizes) {
  return {sizes.batch, forward_along(sizes.rows), forward_along(sizes.columns), sizes.channels, sizes.depth};
}

std::span<const int64_t> entries_of(const SweepSizes& sizes, const Sweep& sweep) {
  thread_local std::vector<int64_t> entries;
  return list_offsets(entries, {sizes.rows.taps, sizes.rows.spacing * sweep.line()},
                      {sizes.columns.taps, sizes.columns.spacing * sweep.pixel()}, {sizes.channels, 1});
}

void apply_filters(const SweepSizes& sizes, const float* source, const SweepFilters& filters, float* target) {
  if (suits_winograd(sizes)) return convolve_by_winograd(sizes, source, filters, target);
  thread_local std::vector<int64_t> targets;
  thread_local Buffer buffer;
  const Sweep sweep(sizes, kWindowsPerBand);
  const std::span<const int64_t> entries = entries_of(sizes, sweep);
  sweep.list_targets(targets);
  const int64_t* places = targets.data();
  const int64_t terms = std::ssize(entries);
  float* packed = floats_in(buffer, terms * sizes.depth);
  const auto panel = [&](int64_t first, int64_t width) { return Matrix{packed + first * terms, terms, width}; };

  sweep.for_each_panel([&](int64_t first, int64_t width) { filters.pack(sizes, first, panel(first, width)); });
  sweep.for_each_band(source, [&](const Sweep::Band& band, Sweep::Panels panels) {
    float* out = target + sweep.target_of(band);
    panels.for_each([&](int64_t first, int64_t width) {
      multiply_indirectly({band.pixels, band.windows, entries, panel(first, width), out + first, places});
    });
  });
}

ConstMatrix contiguous(ConstMatrix panel) {
  if (panel.stride == panel.cols) return panel;
  thread_local Buffer buffer;
  const Matrix copy{floats_in(buffer, panel.rows * panel.cols), panel.rows, panel.cols};
  copy_with_margins(panel, 0, copy);
  return copy;
}

}  // namespace

bool can_convolve(const ConvolutionSizes& sizes) {
  constexpr int64_t kMostSpannedPerTap = 4;
  const auto is_dense = [](const WindowAxis& axis) {
    const int64_t reach = (axis.taps - 1) * axis.dilation + 1;
    return axis.count > 0 && axis.stride <= kMostSpannedPerTap * axis.taps && reach <= 2 * axis.size + axis.taps;
  };
  return sizes.batch > 0 && sizes.channels > 0 && sizes.depth > 0 && is_dense(sizes.rows) && is_dense(sizes.columns);
}

void convolve(const ConvolutionSizes& sizes, const float* input, const float* filters, float* result) {
  apply_filters(forward_sweep(sizes), input, {filters, sizes.columns.taps, /*transposed=*/false}, result);
}

void convolve_back_to_input(const ConvolutionSizes& sizes, float* input, const float* filters, const float* result) {
  const auto& [batch, rows, columns, channels, depth] = sizes;
  for (int64_t y = 0; y < std::min(rows.stride, rows.size); ++y) {
    for (int64_t x = 0; x < std::min(columns.stride, columns.size); ++x) {
      apply_filters({batch, backward_along(rows, y), backward_along(columns, x), depth, channels}, result,
                    {filters, columns.taps, /*transposed=*/true}, input);
    }
  }
}

void convolve_back_to_filters(const ConvolutionSizes& sizes, const float* input, float* filters, const float* result) {
  const SweepSizes forward = forward_sweep(sizes);
  if (suits_winograd(forward)) return correlate_by_winograd(forward, input, result, filters);
  thread_local std::vector<int64_t> rows;
  const Sweep sweep(forward, kWindowsPerBand);
  const std::span<const int64_t> entries = entries_of(forward, sweep);
  const int64_t* places = list_offsets(rows, {std::ssize(entries), sizes.depth}).data();
  const auto add_band = [&](const Sweep::Band& band, Sweep::Panels panels, float* sums, bool resume) {
    const ConstMatrix factors{result + sweep.target_of(band), std::ssize(band.windows), sizes.depth};
    panels.for_each([&](int64_t first, int64_t width) {
      multiply_indirectly({band.pixels, entries, band.windows, contiguous(factors.columns(first, width)), sums + first,
                           places, resume});
    });
  };
  sweep.sum_over_bands(input, {filters, entries.size() * sizes.depth}, add_band);
}

}  // namespace reckon::kernels
