// Ordering elements and finding equal ones. Indices and counts are int64.
#pragma once

#include <cstdint>

#include "reckon/graph/tensor.h"

namespace reckon {

struct SortOptions {
  int64_t axis = -1;  ///< Any other needs a known rank.
  bool descending = false;
};
/// The indices that put numbers in order along an axis. Equal ones keep their order, and NaN counts as the largest.
Tensor argsort(const Tensor& x, const SortOptions& options = {});
Tensor sort(const Tensor& x, const SortOptions& options = {});

enum class SearchSide { kLeft, kRight };
/// Where each of `values` would go in its row of `sorted`: left or right of the equal ones. The rows lie along the last
/// axis, and the other axes are the same in both.
Tensor searchsorted(const Tensor& sorted, const Tensor& values, SearchSide side = SearchSide::kLeft);

struct UniqueElements {
  Tensor values;   ///< In the order of their first appearance.
  Tensor indices;  ///< For each element, its place in `values`.
  Tensor counts;
};
/// Of a vector of any dtype.
UniqueElements unique_with_counts(const Tensor& x);

}  // namespace reckon
