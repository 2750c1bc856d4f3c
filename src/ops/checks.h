// The checks and shape rules that ops share. Those on shapes take unknown sizes, so that one function serves an op's
// `infer`, with static shapes, and its kernel, with real ones.
#pragma once

#include <span>

#include "graph/op.h"
#include "kernels/matrix.h"

namespace reckon {

void expect_float(const Node& node, size_t input);
void expect_number(const Node& node, size_t input);
void expect_dtype(const Node& node, size_t input, DType dtype);
void expect_same_dtype(const Node& node, size_t input, size_t other);
void expect_rank(const Node& node, const Shape& shape, int rank);
/// Checks that the attribute, such as a number of buckets, is 1 or more.
void expect_positive(const Node& node, std::string_view attr);
/// Returns the attribute, which counts axes from the front.
int axes_in(const Node& node, std::string_view attr);

/// For the kernel of an op that is told its static shape: checks that the real one keeps to that, and returns it.
Shape as_declared(const Node& node, const Shape& result);
/// What is known of a shape that must be both `a` and `b`.
Shape merge_shapes(const Node& node, const Shape& a, const Shape& b);
Shape broadcast_shapes(const Node& node, const Shape& a, const Shape& b);
/// `axis`, which may count from the end, as an index below `rank`.
int resolve_axis(const Node& node, int64_t axis, int rank);

/// Whether `offsets` rise from 0 to `entries`.
bool are_row_splits(std::span<const int64_t> offsets, int64_t entries);
/// Checks that `splits` do, and returns them.
std::span<const int64_t> checked_splits(const Node& node, const Value& splits, int64_t entries);
/// Checks that `ids` are in [0, limit), and returns them.
std::span<const int64_t> checked_ids(const Node& node, const Value& ids, int64_t limit);
/// The number of rows that row splits of this shape describe.
inline int64_t rows_of_splits(const Shape& splits) { return splits[0] > 0 ? splits[0] - 1 : Shape::kUnknown; }

Types same_as_input(const Node& node);
Types same_as_float_input(const Node& node);
Types no_result(const Node& node);

/// The rule of an op whose results do not change with small changes of its inputs.
Tensors zero_gradient(const GradArgs& args);
/// The rule of an op that passes its first input on.
Tensors pass_gradient(const GradArgs& args);

/// A float32 value of rank 1 or more, with all axes but the first taken as one.
kernels::ConstMatrix as_matrix(const Value& value);
kernels::Matrix as_mutable_matrix(Value& value);

}  // namespace reckon
