// Steps that many lowerings take. Sizes and positions are int64, as they are in Reckon.
#pragma once

#include <optional>

#include "saved_model/lowering/builder.h"

namespace reckon::tf {

Output cast(Output x, DType dtype);
inline Output longs(const Argument& literal) { return constant(literal, DType::kInt64); }

Output shape_of(Output x, DType dtype = DType::kInt64);
Output size_of(Output x);
Output size_of(Output x, int64_t axis);
Output rank_of(Output x);
/// 0, 1, ... below `limit`.
Output indices_below(Output limit);
inline Output axes_of(Output x) { return indices_below(rank_of(x)); }

inline Output reshape(Output x, const Argument& shape) { return op("Reshape", {x, shape}); }
inline Output flatten(Output x) { return reshape(x, Ints{-1}); }
inline Output expand_dims(Output x, int64_t axis) { return op("ExpandDims", {x, axis}); }
/// Along the first axis.
inline Output join(const Outputs& parts) { return op("ConcatV2", {parts, 0}); }
inline Output gather(Output x, const Argument& indices) { return op("GatherV2", {x, indices, 0}); }
inline Output select(Output condition, const Argument& x, const Argument& y) {
  return op("SelectV2", {condition, x, y});
}
/// x[begin:end], as in Python.
Output part(Output x, int64_t begin, std::optional<int64_t> end = std::nullopt);
/// Those elements of `x` whose element of `mask` is true, as a vector.
Output masked(Output x, Output mask);
/// `x`, with `count` axes from `first` on made into one.
Output merge_axes(Output x, int64_t first, int64_t count);
/// `x` with three axes: all before `axis`, that one, and all after it. For kernels that take only low ranks.
inline Output as_lines(Output x, int64_t axis, int rank) {
  return merge_axes(merge_axes(x, axis + 1, rank - axis - 1), 0, axis);
}
/// Undoes broadcasting.
Output sum_to_shape(Output x, Output shape);
/// `x`, repeated up to `shape`, whose length may be Shape::kUnknown.
Output broadcast(Output x, Output shape, int rank);
/// TF's kernels broadcast over at most this many axes.
inline constexpr int kMostBroadcastAxes = 5;

inline Output row_count(Output splits) { return size_of(splits) - 1; }
inline Output row_lengths(Output splits) { return part(splits, 1) - part(splits, 0, -1); }
/// The row of each element of the vector `entries`.
Output row_ids(Output splits, Output entries);
/// A matrix as wide as the longest row, in which each row counts on from its first entry's place.
Output padded_places(Output splits);
/// The splits of those entries that `mask` keeps.
Output masked_splits(Output splits, Output mask);

/// `x`, if all of `holds` is true. Otherwise the run fails with this message.
Output checked(Output x, Output holds, const std::string& message);
/// The same, and between the two texts stand the first `subjects` for which it does not hold.
Output checked(Output x, Output holds, const std::string& before, Output subjects, const std::string& behind);

}  // namespace reckon::tf
