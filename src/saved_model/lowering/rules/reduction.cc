// Ops that go along axes.
#include <limits>

#include "ops/reduction.h"
#include "saved_model/lowering/rule.h"

namespace reckon::tf {
namespace {

constexpr int kMostArgMaxAxes = 7;

// The axes of `input` that the node reduces, each once, since TF refuses a repeated one.
Output axes_reduced(const Site& n, size_t input) {
  const Ints& listed = n.integers("axis");
  if (n.rank(input) == Shape::kUnknown) {
    if (listed.empty()) return axes_of(n[input]);
    return op("Unique", {op("FloorMod", {listed, rank_of(n[input])})}, {{"out_idx", DType::kInt32}});
  }
  const AxisSet reduced = reduced_axes(n.node, n.rank(input));
  Ints axes;
  for (int axis = 0; axis < n.rank(input); ++axis) {
    if (reduced[axis]) axes.push_back(axis);
  }
  return longs(axes);
}

Output lower_reduction(const Site& n) {
  return op(n.name(), {n[0], axes_reduced(n, 0)}, {{"keep_dims", n.flag("keepdims")}});
}

Output lower_keep_dims(const Site& n) {
  const Output is_reduced = op("Any", {op("Equal", {expand_dims(axes_of(n[1]), 1), axes_reduced(n, 1)}), 1});
  return reshape(n[0], select(is_reduced, 1, shape_of(n[1])));
}

Output lower_zero_fraction(const Site& n) {
  Outputs parts;
  parts.reserve(n.inputs.size());
  for (const Output x : n.inputs) parts.push_back(flatten(x));
  const Output all = parts.size() == 1 ? parts[0] : join(parts);
  const Output zeros = op("Sum", {cast(op("Equal", {all, 0}), DType::kInt64), 0});
  return op("RealDiv", {cast(zeros, DType::kFloat32), cast(size_of(all), DType::kFloat32)});
}

Output lower_winner(const Site& n) {
  const int rank = n.rank(0);
  if (rank <= kMostArgMaxAxes) return op(n.name(), {n[0], n.integer("axis")});
  const int64_t axis = (n.integer("axis") + rank) % rank;
  const Output shape = shape_of(n[0]);
  return reshape(op(n.name(), {as_lines(n[0], axis, rank), 1}), join({part(shape, 0, axis), part(shape, axis + 1)}));
}

Output lower_top_k(const Site& n) {
  // NaN counts as the largest here, and TF leaves its place open.
  const Output x =
      is_floating(n.node.dtype(0)) ? select(op("IsNan", {n[0]}), std::numeric_limits<double>::infinity(), n[0]) : n[0];
  return cast(multi_op("TopKV2", {x, n.integer("k")})[1], DType::kInt64);
}

// TF would leave out a row with a negative index.
Output lower_sum_by_index(const Site& n) {
  const Output indices = checked(n[1], op("GreaterEqual", {n[1], 0}), "An index is negative.");
  return op("UnsortedSegmentSum", {n[0], indices, n[2]});
}

Outputs lower_unique(const Site& n) {
  const Outputs unique = multi_op("Unique", {flatten(n[0])}, {{"out_idx", DType::kInt64}});
  return {unique[0], unique[1], size_of(unique[0])};
}

}  // namespace

Rules reduction_rules() {
  return {
      {"Sum Prod Max Min All Any", lower_reduction},
      {"KeepDims", lower_keep_dims},
      {"SumLike", [](const Site& n) { return sum_to_shape(n[0], shape_of(n[1])); }},
      {"BiasAddGrad", [](const Site& n) { return op("Sum", {n[0], part(axes_of(n[0]), 0, -1)}); }},
      {"ZeroFraction", lower_zero_fraction},
      {"Cumsum",
       [](const Site& n) {
         return op("Cumsum", {n[0], n.integer("axis")},
                   {{"exclusive", n.flag("exclusive")}, {"reverse", n.flag("reverse")}});
       }},
      {"ArgMax ArgMin", lower_winner},
      {"TopKV2", lower_top_k},
      {"UnsortedSegmentSum", lower_sum_by_index},
      {"Unique", lower_unique},
  };
}

}  // namespace reckon::tf
