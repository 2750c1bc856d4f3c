#include "kernels/nonzeros.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nonzeros.cc"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace reckon::kernels::HWY_NAMESPACE {
namespace {

// NaN is among them.
HWY_INLINE auto nonzero_lanes(Vec x) { return hn::Not(hn::Eq(x, zeros())); }

void list_nonzeros(ConstMatrix from, bool keep_zeros, Nonzeros to) {
  const hn::RebindToSigned<Floats> integers;
  const auto step = hn::Set(integers, static_cast<int32_t>(lanes()));
  size_t count = 0;
  for (int64_t i = 0; i < from.rows; ++i) {
    auto columns = hn::Iota(integers, 0);
    for_each_vector(from.cols, [&](int64_t j, auto access) RECKON_SIMD_LAMBDA {
      const Vec x = access.load(from.row(i) + j);
      const auto kept = keep_zeros ? hn::FirstN(Floats(), from.cols - j) : nonzero_lanes(x);
      hn::StoreU(hn::Compress(columns, hn::RebindMask(integers, kept)), integers, to.columns + count);
      count += hn::CompressStore(x, kept, Floats(), to.values + count);
      columns = hn::Add(columns, step);
    });
    to.ends[i] = static_cast<int32_t>(count);
  }
}

float estimate_density(ConstMatrix matrix) {
  constexpr int64_t kRows = 8, kMostColumns = 512;
  const int64_t cols = std::min(matrix.cols, kMostColumns);
  size_t count = 0;
  for (int64_t i = 0; i < kRows; ++i) {
    const float* row = matrix.row(matrix.rows * i / kRows);
    for_each_vector(cols, [&](int64_t j, auto access) RECKON_SIMD_LAMBDA {
      count += hn::CountTrue(Floats(), nonzero_lanes(access.load(row + j)));
    });
  }
  return static_cast<float>(count) / static_cast<float>(kRows * cols);
}

bool is_finite(ConstMatrix matrix) {
  Vec faults = zeros();
  for (int64_t i = 0; i < matrix.rows; ++i) {
    for_each_vector(matrix.cols, [&](int64_t j, auto access) RECKON_SIMD_LAMBDA {
      faults = hn::Or(faults, hn::Mul(access.load(matrix.row(i) + j), zeros()));
    });
  }
  return hn::AllFalse(Floats(), hn::IsNaN(faults));
}

}  // namespace
}  // namespace reckon::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reckon::kernels {

HWY_EXPORT(list_nonzeros);
HWY_EXPORT(estimate_density);
HWY_EXPORT(is_finite);

void list_nonzeros(ConstMatrix from, bool keep_zeros, Nonzeros to) {
  HWY_DYNAMIC_DISPATCH(list_nonzeros)(from, keep_zeros, to);
}

float estimate_density(ConstMatrix matrix) { return HWY_DYNAMIC_DISPATCH(estimate_density)(matrix); }

bool is_finite(ConstMatrix matrix) { return HWY_DYNAMIC_DISPATCH(is_finite)(matrix); }

}  // namespace reckon::kernels
#endif
