#include "job/lists.h"

#include "base/messages.h"
#include "ops/ids.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon::job {
namespace {

Tensor all_but_first(const Tensor& vector) { return strided_slice(vector, {Range{.start = 1}}); }
Tensor all_but_last(const Tensor& vector) { return strided_slice(vector, {Range{.stop = -1}}); }
Tensor splits_for(const Tensor& lengths) { return pad(cumsum(lengths), {{1, 0}}); }

}  // namespace

Tensor lengths_of(const RaggedTensor& lists) {
  return all_but_first(lists.row_splits) - all_but_last(lists.row_splits);
}

// An item's row is the number of lists that end at or before it.
Tensor rows_of_items(const Tensor& row_splits) {
  const Tensor ends = all_but_first(row_splits), count = strided_slice(row_splits, {int64_t{-1}});
  return all_but_last(cumsum(unsorted_segment_sum(ones_like(ends), ends, count + 1)));
}

RaggedTensor keep_items(const RaggedTensor& lists, const Tensor& mask) {
  return {boolean_mask(lists.values, mask), gather(splits_for(cast(mask, DType::kInt64)), lists.row_splits)};
}

RaggedTensor fit_lengths(const RaggedTensor& lists, const Tensor& lengths, const Tensor& filler,
                         const std::string& field, const std::string& need) {
  const Tensor given = lengths_of(lists), is_empty = equal(given, 0);
  const Tensor fits = logical_or(equal(given, lengths), equal(lengths, 0));
  const Tensor zeros =
      check_range(where(fits, 0, given), {0, 0}, fmt::format("A list in the field {} has", quote(field)),
                  fmt::format("items, and needs {}.", need));
  const Tensor splits = splits_for(lengths + zeros), rows = rows_of_items(splits);
  const Tensor places = range(size(rows)) - gather(splits, rows);
  const Tensor sources = where(gather(is_empty, rows), size(lists.values) + minimum(places, size(filler) - 1),
                               gather(lists.row_splits, rows) + places);
  return {gather(concat({lists.values, filler}, 0), sources), splits};
}

// The values are behind one `absent`, so a list that has an item finds it at its end.
Tensor only_items(const RaggedTensor& lists, const Tensor& absent, const std::string& field) {
  const Tensor lengths = check_range(lengths_of(lists), {0, 1}, fmt::format("The feature {} has", quote(field)),
                                     "values in one Example, and the model takes one.");
  return gather(concat({reshape(absent, {1}), lists.values}, 0), lengths * all_but_first(lists.row_splits));
}

}  // namespace reckon::job
