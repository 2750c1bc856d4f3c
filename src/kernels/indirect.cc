#include "kernels/indirect.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/indirect.cc"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace reckon::kernels::HWY_NAMESPACE {
namespace {

constexpr int64_t kTileRows = 6;
constexpr int64_t kTermsPerPass = 320;  // Their rows of `b` stay in the first-level cache while the tiles go by.

// Computes kTileRows rows of one or two vectors in registers. The last tile repeats the last row as often as it needs.
template <bool kIsDouble, class Access>
HWY_INLINE void multiply_tile(const IndirectProduct& product, int64_t first, Access last) {
  const int64_t shift = kIsDouble ? lanes() : 0, last_row = std::ssize(product.rows) - 1;
  const auto row = [&](int64_t i) { return product.a + product.rows[std::min(first + i, last_row)]; };
  const auto place = [&](int64_t i) { return product.out + product.places[std::min(first + i, last_row)]; };

  const float *a0 = row(0), *a1 = row(1), *a2 = row(2), *a3 = row(3), *a4 = row(4), *a5 = row(5);
  Vec l0 = zeros(), l1 = l0, l2 = l0, l3 = l0, l4 = l0, l5 = l0, r0 = l0, r1 = l0, r2 = l0, r3 = l0, r4 = l0, r5 = l0;
  const auto for_each_row = [&](const auto& body) RECKON_SIMD_LAMBDA {
    body(0, a0, l0, r0);
    body(1, a1, l1, r1);
    body(2, a2, l2, r2);
    body(3, a3, l3, r3);
    body(4, a4, l4, r4);
    body(5, a5, l5, r5);
  };

  if (product.resume) {
    for_each_row([&](int64_t i, const float*, Vec& left, Vec& right) RECKON_SIMD_LAMBDA {
      if constexpr (kIsDouble) left = Whole().load(place(i));
      right = last.load(place(i) + shift);
    });
  }
  const float* b = product.b.data;
  const int64_t stride = product.b.stride;
  for (const int64_t term : product.terms) {
    const Vec b_right = last.load(b + shift), b_left = kIsDouble ? Whole().load(b) : b_right;
    for_each_row([&](int64_t, const float* a, Vec& left, Vec& right) RECKON_SIMD_LAMBDA {
      const Vec factor = splat(a[term]);
      if constexpr (kIsDouble) left = hn::MulAdd(factor, b_left, left);
      right = hn::MulAdd(factor, b_right, right);
    });
    b += stride;
  }
  for_each_row([&](int64_t i, const float*, Vec& left, Vec& right) RECKON_SIMD_LAMBDA {
    float* out = place(i);
    if constexpr (kIsDouble) Whole().store(left, out);
    last.store(right, out + shift);
  });
}

template <bool kIsDouble, class Access>
HWY_NOINLINE void multiply_tiles(const IndirectProduct& product, Access last) {
  const int64_t terms = std::ssize(product.terms), passes = std::max<int64_t>(hwy::DivCeil(terms, kTermsPerPass), 1);
  for (int64_t pass = 0; pass < passes; ++pass) {
    const int64_t first = terms * pass / passes, count = terms * (pass + 1) / passes - first;
    IndirectProduct part = product;
    part.terms = product.terms.subspan(first, count);
    part.b = product.b.row_range(first, count);
    part.resume = product.resume || pass > 0;
    for (int64_t row = 0; row < std::ssize(part.rows); row += kTileRows) multiply_tile<kIsDouble>(part, row, last);
  }
}

int64_t indirect_panel_width() { return 2 * lanes(); }

void multiply_indirectly(const IndirectProduct& product) {
  const int64_t width = product.b.cols;
  if (width == 2 * lanes()) return multiply_tiles<true>(product, Whole{});
  if (width > lanes()) return multiply_tiles<true>(product, Part{width - lanes()});
  if (width == lanes()) return multiply_tiles<false>(product, Whole{});
  multiply_tiles<false>(product, Part{width});
}

void copy_with_margins(ConstMatrix from, int64_t first, Matrix to) {
  const auto clear = [&](int64_t begin, int64_t end) {
    if (begin < end) std::fill_n(to.row(begin), (end - begin - 1) * to.stride + to.cols, 0.0F);
  };
  clear(0, first);
  clear(first + from.rows, to.rows);
  const bool is_one_run = from.stride == from.cols && to.stride == to.cols;
  const int64_t runs = is_one_run ? 1 : from.rows, length = is_one_run ? from.rows * from.cols : from.cols;
  for (int64_t i = 0; i < runs; ++i) {
    const float* source = from.row(i);
    float* target = to.row(first + i);
    for_each_vector(
        length, [&](int64_t j, auto access) RECKON_SIMD_LAMBDA { access.store(access.load(source + j), target + j); });
  }
}

void copy_to_panels(ConstMatrix from, float* to) {
  constexpr int64_t kRowsAhead = 8;
  const int64_t width = 2 * lanes();
  for (int64_t i = 0; i < from.rows; ++i) {
    const float* row = from.row(i);
    if (i + kRowsAhead < from.rows) prefetch_row(from.row(i + kRowsAhead), from.cols);
    for_each_vector(from.cols, [&](int64_t j, auto access) RECKON_SIMD_LAMBDA {
      Whole().store(access.load(row + j), to + (j - j % width) * from.rows + i * width + j % width);
    });
  }
}

}  // namespace
}  // namespace reckon::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reckon::kernels {

HWY_EXPORT(indirect_panel_width);
HWY_EXPORT(multiply_indirectly);
HWY_EXPORT(copy_with_margins);
HWY_EXPORT(copy_to_panels);

int64_t indirect_panel_width() { return HWY_DYNAMIC_DISPATCH(indirect_panel_width)(); }

void multiply_indirectly(const IndirectProduct& product) { HWY_DYNAMIC_DISPATCH(multiply_indirectly)(product); }

void copy_with_margins(ConstMatrix from, int64_t first, Matrix to) {
  HWY_DYNAMIC_DISPATCH(copy_with_margins)(from, first, to);
}

void copy_to_panels(ConstMatrix from, float* to) { HWY_DYNAMIC_DISPATCH(copy_to_panels)(from, to); }

}  // namespace reckon::kernels
#endif
