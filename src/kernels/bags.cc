#include "kernels/bags.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/bags.cc"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace reckon::kernels::HWY_NAMESPACE {
namespace {

// Calls `body(example, first, end)` with each example's entries, while the rows of later ones are on their way.
template <class Body>
HWY_INLINE void for_each_bag(ConstMatrix table, const Bags& bags, const Body& body) {
  const int64_t* ids = bags.ids.data();
  const std::span<const int64_t> splits = bags.row_splits;
  if (splits.empty()) return;
  int64_t requested = splits.front();
  for (int64_t i = 0; i + 1 < std::ssize(splits); ++i) {
    const int64_t horizon = std::min(splits[i + 1] + kPrefetchDistance, splits.back());
    for (; requested < horizon; ++requested) prefetch_row(table.row(ids[requested]), table.cols);
    body(i, splits[i], splits[i + 1]);
  }
}

// kWidth is the table's width if it is one of the usual ones, so that the loops over a row unroll, and else 0.
template <int64_t kWidth>
void sum_rows_of_bags(ConstMatrix table, Bags bags, Matrix out, bool accumulate) {
  if constexpr (kWidth != 0) table.cols = kWidth;
  for_each_bag(table, bags, [&](int64_t i, int64_t first, int64_t end) RECKON_SIMD_LAMBDA {
    for_each_vector(table.cols, [&](int64_t col, auto access) RECKON_SIMD_LAMBDA {
      Vec sum = zeros();
      for (int64_t j = first; j < end; ++j) {
        sum = hn::MulAdd(splat(bags.scales[j]), access.load(table.row(bags.ids[j]) + col), sum);
      }
      if (accumulate) sum = hn::Add(access.load(out.row(i) + col), sum);
      access.store(sum, out.row(i) + col);
    });
  });
}

template <int64_t kWidth>
void scatter_rows_of_bags(ConstMatrix upstream, Bags bags, Matrix table) {
  if constexpr (kWidth != 0) table.cols = kWidth;
  for_each_bag(table, bags, [&](int64_t i, int64_t first, int64_t end) RECKON_SIMD_LAMBDA {
    for (int64_t j = first; j < end; ++j) {
      const Vec scale = splat(bags.scales[j]);
      float* row = table.row(bags.ids[j]);
      for_each_vector(table.cols, [&](int64_t col, auto access) RECKON_SIMD_LAMBDA {
        access.store(hn::MulAdd(scale, access.load(upstream.row(i) + col), access.load(row + col)), row + col);
      });
    }
  });
}

void sum_bags(ConstMatrix table, const Bags& bags, Matrix out, bool accumulate) {
  if (table.cols == 1) return sum_rows_of_bags<1>(table, bags, out, accumulate);
  if (table.cols == 8) return sum_rows_of_bags<8>(table, bags, out, accumulate);
  if (table.cols == 16) return sum_rows_of_bags<16>(table, bags, out, accumulate);
  sum_rows_of_bags<0>(table, bags, out, accumulate);
}

void scatter_bags(ConstMatrix upstream, const Bags& bags, Matrix table) {
  if (table.cols == 1) return scatter_rows_of_bags<1>(upstream, bags, table);
  if (table.cols == 8) return scatter_rows_of_bags<8>(upstream, bags, table);
  if (table.cols == 16) return scatter_rows_of_bags<16>(upstream, bags, table);
  scatter_rows_of_bags<0>(upstream, bags, table);
}

}  // namespace
}  // namespace reckon::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reckon::kernels {

HWY_EXPORT(sum_bags);
HWY_EXPORT(scatter_bags);

void sum_bags(ConstMatrix table, const Bags& bags, Matrix out, bool accumulate) {
  HWY_DYNAMIC_DISPATCH(sum_bags)(table, bags, out, accumulate);
}

void scatter_bags(ConstMatrix upstream, const Bags& bags, Matrix table) {
  HWY_DYNAMIC_DISPATCH(scatter_bags)(upstream, bags, table);
}

}  // namespace reckon::kernels
#endif
