#include "kernels/pack.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/pack.cc"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace reckon::kernels::HWY_NAMESPACE {
namespace {

constexpr int64_t kSide = 4;

// The rows are mostly short pieces of a wide matrix, too far apart for the processor to foresee.
HWY_INLINE void prefetch_after(ConstMatrix from, int64_t row) {
  constexpr int64_t kRowsAhead = 16, kShortRow = 64;
  if (from.cols > kShortRow || row + kRowsAhead >= from.rows) return;
  prefetch_row(from.row(row + kRowsAhead), from.cols);
}

void copy_rows(ConstMatrix from, Matrix to) {
  for (int64_t i = 0; i < from.rows; ++i) {
    prefetch_after(from, i);
    for_each_vector(from.cols, [&](int64_t j, auto access)
                                   RECKON_SIMD_LAMBDA { access.store(access.load(from.row(i) + j), to.row(i) + j); });
  }
}

HWY_INLINE void transpose_square(const float* from, int64_t from_stride, float* to, int64_t to_stride) {
  const hn::FixedTag<float, kSide> four;
  const auto row0 = hn::LoadU(four, from);
  const auto row1 = hn::LoadU(four, from + from_stride);
  const auto row2 = hn::LoadU(four, from + 2 * from_stride);
  const auto row3 = hn::LoadU(four, from + 3 * from_stride);
  const auto left_even = hn::InterleaveLower(four, row0, row2);
  const auto left_odd = hn::InterleaveLower(four, row1, row3);
  const auto right_even = hn::InterleaveUpper(four, row0, row2);
  const auto right_odd = hn::InterleaveUpper(four, row1, row3);
  hn::StoreU(hn::InterleaveLower(four, left_even, left_odd), four, to);
  hn::StoreU(hn::InterleaveUpper(four, left_even, left_odd), four, to + to_stride);
  hn::StoreU(hn::InterleaveLower(four, right_even, right_odd), four, to + 2 * to_stride);
  hn::StoreU(hn::InterleaveUpper(four, right_even, right_odd), four, to + 3 * to_stride);
}

// The last square in each direction overlaps the one before it.
void transpose_squares(ConstMatrix from, Matrix to) {
  for (int64_t row = 0; row < from.rows; row += kSide) {
    const int64_t i = std::min(row, from.rows - kSide);
    for (int64_t k = 0; k < kSide; ++k) prefetch_after(from, i + k);
    for (int64_t col = 0; col < from.cols; col += kSide) {
      const int64_t j = std::min(col, from.cols - kSide);
      transpose_square(from.row(i) + j, from.stride, to.row(j) + i, to.stride);
    }
  }
}

void pack(ConstMatrix from, bool transpose, Matrix to) {
  if (!transpose) return copy_rows(from, to);
  if (from.rows >= kSide && from.cols >= kSide) return transpose_squares(from, to);
  for (int64_t i = 0; i < from.rows; ++i) {
    for (int64_t j = 0; j < from.cols; ++j) to.row(j)[i] = from.row(i)[j];
  }
}

}  // namespace
}  // namespace reckon::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reckon::kernels {

HWY_EXPORT(pack);

void pack(ConstMatrix from, bool transpose, Matrix to) { HWY_DYNAMIC_DISPATCH(pack)(from, transpose, to); }

}  // namespace reckon::kernels
#endif
