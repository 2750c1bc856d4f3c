#include "ops/checks.h"

#include <algorithm>

namespace reckon {

void expect_float(const Node& node, size_t input) {
  if (!is_floating(node.dtype(input))) node.reject("it needs floats, not {}. Use cast().", node.dtype(input));
}

void expect_number(const Node& node, size_t input) {
  if (!is_number(node.dtype(input))) node.reject("it needs numbers, not {}.", node.dtype(input));
}

void expect_dtype(const Node& node, size_t input, DType dtype) {
  if (node.dtype(input) != dtype) {
    node.reject("input {} must be {}, not {}. Use cast().", input, dtype, node.dtype(input));
  }
}

void expect_same_dtype(const Node& node, size_t input, size_t other) {
  if (node.dtype(input) != node.dtype(other)) {
    node.reject("its inputs must have one dtype, not {} and {}. Use cast().", node.dtype(input), node.dtype(other));
  }
}

void expect_rank(const Node& node, const Shape& shape, int rank) {
  if (shape.has_rank() && shape.rank() != rank) {
    node.reject("it needs a tensor of rank {}, not of shape {}.", rank, shape);
  }
}

void expect_positive(const Node& node, std::string_view attr) {
  const int64_t number = node.attrs.get<int64_t>(attr);
  if (number < 1) node.reject("{} is {}; it must be at least 1.", attr, number);
}

int axes_in(const Node& node, std::string_view attr) {
  const int64_t count = node.attrs.get<int64_t>(attr);
  if (count < 0 || count > Shape::kMaxRank) {
    node.reject("{} is {}; it must be from 0 to {}.", attr, count, Shape::kMaxRank);
  }
  return static_cast<int>(count);
}

Shape as_declared(const Node& node, const Shape& result) { return merge_shapes(node, result, node.types[0].shape); }

Shape merge_shapes(const Node& node, const Shape& a, const Shape& b) {
  if (a == b || !b.has_rank()) return a;
  if (!a.has_rank()) return b;
  if (!a.is_compatible_with(b)) node.reject("the shapes {} and {} must be the same.", a, b);
  Shape merged;
  for (int axis = 0; axis < a.rank(); ++axis) merged.push_back(std::max(a[axis], b[axis]));
  return merged;
}

Shape broadcast_shapes(const Node& node, const Shape& a, const Shape& b) {
  if (a == b) return a;
  if (!a.has_rank() || !b.has_rank()) return Shape::unknown_rank();
  Shape result;
  for (int from_end = std::max(a.rank(), b.rank()); from_end > 0; --from_end) {
    const int64_t x = from_end <= a.rank() ? a[a.rank() - from_end] : 1;
    const int64_t y = from_end <= b.rank() ? b[b.rank() - from_end] : 1;
    if (x != 1 && y != 1 && x != y && x != Shape::kUnknown && y != Shape::kUnknown) {
      node.reject("the shapes {} and {} do not broadcast: from the right, sizes must be equal or 1.", a, b);
    }
    result.push_back(x == 1 ? y : y == 1 ? x : std::max(x, y));
  }
  return result;
}

int resolve_axis(const Node& node, int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) node.reject("a tensor of rank {} has no axis {}.", rank, axis);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

bool are_row_splits(std::span<const int64_t> offsets, int64_t entries) {
  if (offsets.empty() || offsets.front() != 0 || offsets.back() != entries) return false;
  uint64_t signs = 0;  // Gathered without a branch, so that the loop is vectorized.
  for (size_t i = 1; i < offsets.size(); ++i) {
    signs |= offsets[i] | (static_cast<uint64_t>(offsets[i]) - offsets[i - 1]);
  }
  return static_cast<int64_t>(signs) >= 0;
}

std::span<const int64_t> checked_splits(const Node& node, const Value& splits, int64_t entries) {
  const auto offsets = splits.data<int64_t>();
  if (splits.shape().rank() != 1 || !are_row_splits(offsets, entries)) {
    node.reject("row splits must rise from 0 to the number of values, {}, and these are {}.", entries, splits);
  }
  return offsets;
}

std::span<const int64_t> checked_ids(const Node& node, const Value& ids, int64_t limit) {
  const auto all = ids.data<int64_t>();
  uint64_t signs = 0;
  for (const uint64_t id : all) signs |= id | (limit - 1 - id);
  if (static_cast<int64_t>(signs) >= 0) return all;
  node.reject("the index {} is outside [0, {}).",
              *std::ranges::find_if(all, [&](int64_t id) { return id < 0 || id >= limit; }), limit);
}

Types same_as_input(const Node& node) { return {{node.dtype(0), node.shape(0)}}; }

Types same_as_float_input(const Node& node) {
  expect_float(node, 0);
  return same_as_input(node);
}

Types no_result(const Node&) { return Types(1); }

Tensors zero_gradient(const GradArgs&) { return {}; }

Tensors pass_gradient(const GradArgs& args) { return {args.upstream()}; }

kernels::ConstMatrix as_matrix(const Value& value) {
  const Shape& shape = value.shape();
  return {value.data<float>().data(), shape[0], shape.rank() == 2 ? shape[1] : shape.slice(1).num_elements()};
}

kernels::Matrix as_mutable_matrix(Value& value) {
  const kernels::ConstMatrix matrix = as_matrix(value);
  return {value.mutable_data<float>().data(), matrix.rows, matrix.cols};
}

}  // namespace reckon
