#include "kernels/panel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/panel.cc"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace reckon::kernels::HWY_NAMESPACE {
namespace {

// Applies the epilogue to the sums that `for_each_sum` names by row and column, and stores them.
template <class ForEachSum, class Access>
HWY_INLINE void finish(const ForEachSum& for_each_sum, Epilogue epilogue, Matrix out, Access access) {
  if (epilogue.bias != nullptr) {
    for_each_sum([&](int64_t, int64_t j, Vec& sum)
                     RECKON_SIMD_LAMBDA { sum = hn::Add(sum, access.load(epilogue.bias + j)); });
  }
  if (epilogue.relu) {  // Not with Max, which loses a NaN on some targets.
    for_each_sum([](int64_t, int64_t, Vec& sum)
                     RECKON_SIMD_LAMBDA { sum = hn::IfThenZeroElse(hn::Lt(sum, zeros()), sum); });
  }
  if (epilogue.mask.data != nullptr) {
    for_each_sum([&](int64_t i, int64_t j, Vec& sum) RECKON_SIMD_LAMBDA {
      sum = hn::IfThenElseZero(hn::Gt(access.load(epilogue.mask.row(i) + j), zeros()), sum);
    });
  }
  for_each_sum([&](int64_t i, int64_t j, Vec& sum) RECKON_SIMD_LAMBDA { access.store(sum, out.row(i) + j); });
}

// Computes kRows rows of the output in registers. If the width is not a whole number of vectors, the last vector
// overlaps the one before it, so only a panel of a single vector needs partial loads and stores.
template <int kRows, int kVectors, class Access>
HWY_INLINE void multiply_tile(const PanelProduct& product, int64_t first_row, Access access) {
  const Matrix out = product.out.row_range(first_row, kRows);
  const int64_t last = out.cols - lanes();
  const int64_t col1 = kVectors == 2 ? last : lanes();
  const int64_t col2 = last;

  Vec s00 = zeros(), s01 = s00, s02 = s00, s10 = s00, s11 = s00, s12 = s00, s20 = s00, s21 = s00, s22 = s00;
  Vec s30 = zeros(), s31 = s30, s32 = s30, s40 = s30, s41 = s30, s42 = s30, s50 = s30, s51 = s30, s52 = s30;
  const auto for_each_row = [&](const auto& body) RECKON_SIMD_LAMBDA {
    body(0, s00, s01, s02);
    if constexpr (kRows > 1) body(1, s10, s11, s12);
    if constexpr (kRows > 2) body(2, s20, s21, s22);
    if constexpr (kRows > 3) body(3, s30, s31, s32);
    if constexpr (kRows > 4) body(4, s40, s41, s42);
    if constexpr (kRows > 5) body(5, s50, s51, s52);
  };
  const auto for_each_sum = [&](const auto& body) RECKON_SIMD_LAMBDA {
    for_each_row([&](int64_t i, Vec& s0, Vec& s1, Vec& s2) RECKON_SIMD_LAMBDA {
      body(i, 0, s0);
      if constexpr (kVectors > 1) body(i, col1, s1);
      if constexpr (kVectors > 2) body(i, col2, s2);
    });
  };

  if (HWY_UNLIKELY(product.resume)) {
    for_each_sum([&](int64_t i, int64_t j, Vec& sum) RECKON_SIMD_LAMBDA { sum = access.load(out.row(i) + j); });
  }

  const int64_t row_step = product.transpose_a ? 1 : product.a.stride;
  const int64_t depth_step = product.transpose_a ? product.a.stride : 1;
  const float* a = product.a.data + first_row * row_step;
  const float* b = product.b.data;
  for (int64_t k = product.b.rows; k > 0; --k, a += depth_step, b += product.b.stride) {
    const Vec b0 = access.load(b);
    const Vec b1 = kVectors > 1 ? access.load(b + col1) : b0;
    const Vec b2 = kVectors > 2 ? access.load(b + col2) : b0;
    for_each_row([&](int64_t i, Vec& s0, Vec& s1, Vec& s2) RECKON_SIMD_LAMBDA {
      const Vec factor = splat(a[i * row_step]);
      s0 = hn::MulAdd(factor, b0, s0);
      if constexpr (kVectors > 1) s1 = hn::MulAdd(factor, b1, s1);
      if constexpr (kVectors > 2) s2 = hn::MulAdd(factor, b2, s2);
    });
  }
  finish(for_each_sum, product.epilogue.from(first_row, 0), out, access);
}

// Covers the rows from `row` on with tiles of kRows, and what is left with lower ones.
template <int kRows, int kVectors, class Access>
HWY_NOINLINE void multiply_tiles(const PanelProduct& product, int64_t row, Access access) {
  for (; row + kRows <= product.out.rows; row += kRows) multiply_tile<kRows, kVectors>(product, row, access);
  if constexpr (kRows > 1) {
    if (row < product.out.rows) multiply_tiles<(kRows > 2 ? kRows - 2 : 1), kVectors>(product, row, access);
  }
}

void multiply_panel(const PanelProduct& product) {
  const int64_t width = product.out.cols;
  if (width > 2 * lanes()) return multiply_tiles<(HWY_REGISTERS > 16 ? 6 : 4), 3>(product, 0, Whole{});
  if (width > lanes()) return multiply_tiles<6, 2>(product, 0, Whole{});
  if (width == lanes()) return multiply_tiles<6, 1>(product, 0, Whole{});
  multiply_tiles<6, 1>(product, 0, Part{width});
}

// One row of the output at a time is in registers. Its last vector overlaps as a tile's does.
template <int kVectors>
HWY_NOINLINE void multiply_sparse_rows(Nonzeros a, PanelProduct product) {
  const Whole access;
  const int64_t last = product.out.cols - lanes();
  for (int64_t i = 0, entry = 0; i < product.out.rows; ++i) {
    Vec s0 = zeros(), s1 = s0, s2 = s0, s3 = s0, s4 = s0, s5 = s0, s6 = s0, s7 = s0, s8 = s0, s9 = s0, s10 = s0;
    Vec s_last = s0;
    const auto for_each_sum = [&](const auto& body) RECKON_SIMD_LAMBDA {
      const auto visit = [&](int vector, Vec& sum) RECKON_SIMD_LAMBDA {
        if (vector + 1 < kVectors) body(i, vector * lanes(), sum);
      };
      visit(0, s0), visit(1, s1), visit(2, s2), visit(3, s3), visit(4, s4), visit(5, s5);
      visit(6, s6), visit(7, s7), visit(8, s8), visit(9, s9), visit(10, s10);
      body(i, last, s_last);
    };
    if (product.resume) {
      for_each_sum([&](int64_t, int64_t j, Vec& sum) RECKON_SIMD_LAMBDA { sum = access.load(product.out.row(i) + j); });
    }
    for (const int64_t end = a.ends[i]; entry < end; ++entry) {
      const Vec factor = splat(a.values[entry]);
      const float* b = product.b.row(a.columns[entry]);
      for_each_sum([&](int64_t, int64_t j, Vec& sum)
                       RECKON_SIMD_LAMBDA { sum = hn::MulAdd(factor, access.load(b + j), sum); });
    }
    finish(for_each_sum, product.epilogue, product.out, access);
  }
}

template <int kVectors>
HWY_INLINE void multiply_sparse_up_to(const Nonzeros& a, const PanelProduct& product) {
  if constexpr (kVectors > kFewestSparseVectors) {
    if (product.out.cols <= (kVectors - 1) * lanes()) return multiply_sparse_up_to<kVectors - 1>(a, product);
  }
  multiply_sparse_rows<kVectors>(a, product);
}

void multiply_sparse_panel(const Nonzeros& a, const PanelProduct& product) {
  multiply_sparse_up_to<kMostSparseVectors>(a, product);
}

void multiply_column(ConstMatrix a, const float* column, const Epilogue& epilogue, Matrix out) {
  // A row's last vector overlaps the one before it, and the lanes that they share are left out.
  const int64_t last = a.cols - lanes();
  const int64_t whole = (a.cols - 1) / lanes() * lanes();
  const auto shared = hn::FirstN(Floats(), whole - last);
  const Whole access;
  const Vec last_factors = access.load(column + last);
  for (int64_t i = 0; i < a.rows; ++i) {
    Vec sum = hn::IfThenZeroElse(shared, hn::Mul(access.load(a.row(i) + last), last_factors));
    for (int64_t k = 0; k < whole; k += lanes()) {
      sum = hn::MulAdd(access.load(a.row(i) + k), access.load(column + k), sum);
    }
    sum = hn::SumOfLanes(Floats(), sum);
    finish([&](const auto& body) RECKON_SIMD_LAMBDA { body(i, 0, sum); }, epilogue, out, Part{1});
  }
}

}  // namespace
}  // namespace reckon::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reckon::kernels {

HWY_EXPORT(lanes);
HWY_EXPORT(multiply_panel);
HWY_EXPORT(multiply_sparse_panel);
HWY_EXPORT(multiply_column);

int64_t vector_lanes() { return HWY_DYNAMIC_DISPATCH(lanes)(); }

void multiply_panel(const PanelProduct& product) { HWY_DYNAMIC_DISPATCH(multiply_panel)(product); }

void multiply_sparse_panel(const Nonzeros& a, const PanelProduct& product) {
  HWY_DYNAMIC_DISPATCH(multiply_sparse_panel)(a, product);
}

void multiply_column(ConstMatrix a, const float* column, const Epilogue& epilogue, Matrix out) {
  HWY_DYNAMIC_DISPATCH(multiply_column)(a, column, epilogue, out);
}

}  // namespace reckon::kernels
#endif
