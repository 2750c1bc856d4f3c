#include "saved_model/lowering/idioms.h"

namespace reckon::tf {
namespace {

Output asserted(Output x, Output holds, const Outputs& message) {
  return after({op("Assert", {op("All", {flatten(holds), 0}), message})}, x);
}

}  // namespace

Output cast(Output x, DType dtype) { return x.type() == dtype ? x : op("Cast", {x}, {{"DstT", dtype}}); }

Output shape_of(Output x, DType dtype) { return op("Shape", {x}, {{"out_type", dtype}}); }
Output size_of(Output x) { return op("Size", {x}, {{"out_type", DType::kInt64}}); }

Output size_of(Output x, int64_t axis) {
  return op("StridedSlice", {shape_of(x), Ints{axis}, Ints{axis + 1}, Ints{1}}, {{"shrink_axis_mask", 1}});
}

Output rank_of(Output x) { return cast(op("Rank", {x}), DType::kInt64); }
Output indices_below(Output limit) { return op("Range", {0, limit, 1}); }

Output part(Output x, int64_t begin, std::optional<int64_t> end) {
  return op("StridedSlice", {x, Ints{begin}, Ints{end.value_or(0)}, Ints{1}}, {{"end_mask", end ? 0 : 1}});
}

Output masked(Output x, Output mask) { return gather(flatten(x), flatten(op("Where", {flatten(mask)}))); }

Output merge_axes(Output x, int64_t first, int64_t count) {
  const Output shape = shape_of(x);
  const Output merged = op("Prod", {part(shape, first, first + count), 0}, {{"keep_dims", true}});
  return reshape(x, join({part(shape, 0, first), merged, part(shape, first + count)}));
}

Output sum_to_shape(Output x, Output shape) {
  return reshape(op("Sum", {x, multi_op("BroadcastGradientArgs", {shape_of(x), shape})[1]}), shape);
}

Output broadcast(Output x, Output shape, int rank) {
  if (rank <= kMostBroadcastAxes) return op("BroadcastTo", {x, shape});
  const Output own = part(join({longs(Ints(rank, 1)), shape_of(x)}), -rank);
  return reshape(op("Tile", {reshape(x, own), select(op("Equal", {own, 1}), shape, 1)}), shape);
}

Output row_ids(Output splits, Output entries) {
  const Output ends = expand_dims(part(splits, 1), 0), places = expand_dims(indices_below(size_of(entries)), 0);
  return flatten(op("UpperBound", {ends, places}, {{"out_type", DType::kInt64}}));
}

Output padded_places(Output splits) {
  const Output width = op("Max", {join({longs(Ints{0}), row_lengths(splits)}), 0});
  return expand_dims(part(splits, 0, -1), 1) + indices_below(width);
}

Output masked_splits(Output splits, Output mask) {
  return gather(op("Cumsum", {join({longs(Ints{0}), cast(mask, DType::kInt64)}), 0}), splits);
}

Output checked(Output x, Output holds, const std::string& message) {
  return asserted(x, holds, {constant(Value::scalar(message))});
}

Output checked(Output x, Output holds, const std::string& before, Output subjects, const std::string& behind) {
  const Output culprits = masked(subjects, op("LogicalNot", {holds}));
  return asserted(x, holds, {constant(Value::scalar(before)), culprits, constant(Value::scalar(behind))});
}

}  // namespace reckon::tf
