// Special functions, bits, sorting, segments, square matrices, and the ops that check or print.
#include <limits>

#include "saved_model/lowering/rule.h"

namespace reckon::tf {
namespace {

Output lower_polygamma(const Site& n) {
  return n.integer("order") == 0 ? op("Digamma", {n[0]}) : op("Polygamma", {n.integer("order"), n[0]});
}

Output lower_descending_order(const Site& n) {
  // NaN counts as the largest here, and TF leaves its place open.
  const Output x =
      is_floating(n.node.dtype(0)) ? select(op("IsNan", {n[0]}), std::numeric_limits<double>::infinity(), n[0]) : n[0];
  return cast(multi_op("TopKV2", {x, cast(size_of(x, -1), DType::kInt32)})[1], DType::kInt64);
}

Output lower_search_sorted(const Site& n) {
  const auto as_matrix = [](Output x) {
    const Output shape = shape_of(x);
    return reshape(x, join({op("Prod", {part(shape, 0, -1), 0}, {{"keep_dims", true}}), part(shape, -1)}));
  };
  const Output places = op(n.flag("right") ? "UpperBound" : "LowerBound", {as_matrix(n[0]), as_matrix(n[1])},
                           {{"out_type", DType::kInt64}});
  return reshape(places, shape_of(n[1]));
}

Output lower_assertion(const Site& n) {
  return op("Assert", {op("All", {flatten(n[0]), 0}), Outputs(n.inputs.begin() + 1, n.inputs.end())});
}

// TF logs the pieces, each in brackets of its own.
Output lower_print(const Site& n) {
  const Output token = constant(Value::scalar(true));
  return n.inputs.empty() ? token : op("Print", {token, n.inputs}, {{"first_n", n.integer("first_n")}});
}

}  // namespace

Rules numeric_rules() {
  return {
      {"Tan Asin Acos Atan Atan2 Sinh Cosh Asinh Acosh Atanh Erfc Erfinv Lgamma", same_op},
      {"Polygamma", lower_polygamma},
      {"BitwiseAnd BitwiseOr BitwiseXor LeftShift RightShift", same_op},
      {"DescendingOrder", lower_descending_order},
      {"SearchSorted", lower_search_sorted},
      {"UniqueElements", [](const Site& n) { return multi_op("Unique", {n[0]}, {{"out_idx", DType::kInt64}}); }},
      {"UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd", same_op},
      {"Cumprod",
       [](const Site& n) {
         return op("Cumprod", {n[0], n.integer("axis")},
                   {{"exclusive", n.flag("exclusive")}, {"reverse", n.flag("reverse")}});
       }},
      {"MatrixInverse MatrixDeterminant", same_op},
      {"StatelessRandomUniform", [](const Site& n) { return op(n.name(), {n[0], n[1]}, {{"dtype", n.dtype()}}); }},
      {"Assert", lower_assertion},
      {"Print", lower_print},
  };
}

}  // namespace reckon::tf
