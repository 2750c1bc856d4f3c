// The slices in which a bundle holds a partitioned tensor.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "tensor/value.h"

namespace reckon {

struct SliceExtent {
  int64_t start = 0;
  std::optional<int64_t> length = std::nullopt;  ///< Unset: the whole dimension.
};
/// An extent for each dimension.
using TensorSlice = std::vector<SliceExtent>;

/// "[0:3, :]".
std::string format_slice(const TensorSlice& slice);

/// Of the slice's entry in the index.
std::string slice_key(std::string_view name, const TensorSlice& slice);

/// Nothing if the slice does not lie within `whole`. The other functions need one that does.
std::optional<Shape> slice_shape(const TensorSlice& slice, const Shape& whole);

/// Empty if each element is in exactly one slice. Otherwise, what they do: "overlap at ...".
std::string find_gap_or_overlap(std::span<const TensorSlice> slices, const Shape& whole);

Value cut_slice(const Value& whole, const TensorSlice& slice);

/// `read` gives the value of a slice by its position. Those of numbers are held one at a time.
Value join_slices(DType dtype, const Shape& shape, std::span<const TensorSlice> slices,
                  FunctionRef<Value(size_t)> read);

}  // namespace reckon
