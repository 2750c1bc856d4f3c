// A task has a block of the result and a part of the rows to sum. It copies a few rows at a time, so that all it works
// on stays in its own caches.
#include "kernels/deep_product.h"

#include <algorithm>

#include "base/thread_pool.h"
#include "kernels/indirect.h"
#include "kernels/sweep.h"
#include "kernels/tiles.h"

namespace reckon::kernels {
namespace {

constexpr int64_t kLeastDepth = 2048, kLeastSide = 32;
constexpr int64_t kBlockSide = 128;
constexpr int64_t kTermsAtOnce = 192;
constexpr int64_t kPitch = kBlockSide + 16;  // A power of two would put a column's lines in the same cache sets.
constexpr int64_t kLeastTasks = 16, kTermsPerPart = 512;

int64_t blocks_in(int64_t size) { return (size + kBlockSide - 1) / kBlockSide; }

void multiply_block(ConstMatrix a, ConstMatrix b, Matrix out) {
  thread_local Buffer buffer;
  thread_local std::vector<int64_t> rows, terms, places;
  const int64_t width = indirect_panel_width();
  float* left = floats_in(buffer, (2 * kTermsAtOnce + kBlockSide) * kPitch);
  float *right = left + kTermsAtOnce * kPitch, *sums = right + kTermsAtOnce * kPitch;
  list_offsets(rows, {out.rows, 1});
  list_offsets(terms, {kTermsAtOnce, kPitch});
  list_offsets(places, {out.rows, kPitch});
  for (int64_t first = 0; first < a.rows; first += kTermsAtOnce) {
    const int64_t count = std::min(kTermsAtOnce, a.rows - first);
    copy_with_margins(a.row_range(first, count), 0, {left, count, a.cols, kPitch});
    copy_to_panels(b.row_range(first, count), right);
    for (int64_t column = 0; column < b.cols; column += width) {
      const ConstMatrix panel{right + column * count, count, std::min(width, b.cols - column), width};
      multiply_indirectly({left, rows, std::span(terms).first(count), panel, sums + column, places.data(), first > 0});
    }
  }
  copy_with_margins({sums, out.rows, out.cols, kPitch}, 0, out);
}

}  // namespace

bool is_deep_product(ConstMatrix a, ConstMatrix b) {
  return a.rows >= kLeastDepth && std::min(a.cols, b.cols) >= kLeastSide;
}

void multiply_deep(ConstMatrix a, ConstMatrix b, Matrix out) {
  const int64_t across = blocks_in(out.cols), blocks = blocks_in(out.rows) * across;
  const int64_t parts = std::min((kLeastTasks - 1) / blocks, (a.rows - 1) / kTermsPerPart) + 1,
                size = out.rows * out.cols;
  thread_local Buffer buffer;
  float* others = floats_in(buffer, (parts - 1) * size);
  const auto sums_of = [&](int64_t part) {
    return part == 0 ? out : Matrix{others + (part - 1) * size, out.rows, out.cols};
  };

  parallel_for(parts * blocks, [&](int64_t task) {
    const int64_t part = task / blocks, first = a.rows * part / parts, count = a.rows * (part + 1) / parts - first;
    const int64_t top = task % blocks / across * kBlockSide, height = std::min(kBlockSide, out.rows - top);
    const int64_t left = task % across * kBlockSide, width = std::min(kBlockSide, out.cols - left);
    multiply_block(a.row_range(first, count).columns(top, height), b.row_range(first, count).columns(left, width),
                   sums_of(part).row_range(top, height).columns(left, width));
  });
  const TileKernel add = tile_kernel(TileOp::kAdd);
  for (int64_t i = 0; i < out.rows; ++i) {
    for (int64_t part = 1; part < parts; ++part) {
      add({.x = {out.row(i)}, .y = {sums_of(part).row(i)}, .out = out.row(i), .rows = 1, .cols = out.cols});
    }
  }
}

}  // namespace reckon::kernels
