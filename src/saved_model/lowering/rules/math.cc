// Element-wise ops, and products.
#include <algorithm>
#include <cctype>
#include <numeric>

#include "saved_model/lowering/rule.h"

namespace reckon::tf {
namespace {

// The inputs, already broadcast if they have too many axes for TF's kernels to do that.
std::vector<Argument> operands(const Site& n) {
  const int rank = n.node.types[0].shape.rank();
  if (rank <= kMostBroadcastAxes || n.inputs.size() == 1) return {n.inputs.begin(), n.inputs.end()};
  Output shape = shape_of(n[0]);
  for (size_t i = 1; i < n.inputs.size(); ++i) shape = op("BroadcastArgs", {shape, shape_of(n[i])});
  std::vector<Argument> spread;
  spread.reserve(n.inputs.size());
  for (const Output x : n.inputs) spread.emplace_back(broadcast(x, shape, rank));
  return spread;
}

Output lower_elementwise(const Site& n) { return op(n.name(), operands(n)); }

// For the ops that TF lacks in uint8. Casting back wraps around, as we do.
Output lower_signed(const Site& n) {
  if (n.dtype() != DType::kUInt8) return lower_elementwise(n);
  std::vector<Argument> wide = operands(n);
  for (Argument& x : wide) x = cast(x.tensors[0], DType::kInt32);
  return cast(op(n.name(), wide), DType::kUInt8);
}

Output lower_cast(const Site& n) {
  if (n.dtype() != DType::kUInt8 || !is_floating(n.node.dtype(0))) return cast(n[0], n.dtype());
  // What does not fit becomes 0 here, and wraps around in TF.
  return cast(select(op("Less", {n[0], 256}), op("Maximum", {n[0], 0}), 0), DType::kUInt8);
}

// A term of an einsum. We give each axis under "..." a digit, which may stand anywhere; in TF they stand together.
struct Term {
  explicit Term(const std::string& labels) : order(labels.size()) {
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int64_t i) { return std::isdigit(labels[i]) ? labels[i] : 0; });
    for (const int64_t axis : order) {
      if (!std::isdigit(labels[axis])) letters += labels[axis];
    }
  }

  [[nodiscard]] Output arrange(Output x) const {
    return std::ranges::is_sorted(order) ? x : op("Transpose", {x, order});
  }

  [[nodiscard]] Output restore(Output x) const {
    Ints inverse(order.size());
    for (int64_t i = 0; i < std::ssize(order); ++i) inverse[order[i]] = i;
    return std::ranges::is_sorted(order) ? x : op("Transpose", {x, inverse});
  }

  Ints order;  // The axes with digits, and then the others.
  std::string letters;
};

Output lower_contraction(const Site& n) {
  const Term a(n.text("a")), result(n.text("result"));
  Term b(n.text("b"));
  Output y = b.arrange(n[1]);
  // A gradient has the shape of its third input, and so may have labels that neither operand has.
  const bool is_gradient = n.inputs.size() > 2;
  for (const char label : result.letters) {
    if ((a.letters + b.letters).find(label) != std::string::npos) continue;
    const Output size = size_of(n[2], static_cast<int64_t>(n.text("result").find(label)));
    y = op("BroadcastTo", {expand_dims(y, -1), join({shape_of(y), flatten(size)})});
    b.letters += label;
  }
  const Output product = op("Einsum", {Outputs{a.arrange(n[0]), y}},
                            {{"equation", fmt::format("...{},...{}->...{}", a.letters, b.letters, result.letters)}});
  return result.restore(is_gradient ? sum_to_shape(product, gather(shape_of(n[2]), result.order)) : product);
}

}  // namespace

Rules math_rules() {
  return {
      {"Ceil Cos Erf Exp Expm1 Floor Log Log1p Rsqrt Sin Sqrt Square LogicalNot", same_op},
      {"AddV2 Sub Mul RealDiv DivNoNan FloorDiv FloorMod Maximum Minimum", lower_elementwise},
      {"Equal NotEqual Less LessEqual LogicalAnd LogicalOr SelectV2", lower_elementwise},
      {"Abs Neg Pow Sign", lower_signed},
      {"LogicalXor", [](const Site& n) { return op("NotEqual", operands(n)); }},
      {"Round", [](const Site& n) { return op("Rint", {n[0]}); }},
      {"Cast", lower_cast},
      {"AddN", [](const Site& n) { return op("AddN", {n.inputs}); }},
      {"MatMul",
       [](const Site& n) {
         return op("MatMul", {n[0], n[1]},
                   {{"transpose_a", n.flag("transpose_a")}, {"transpose_b", n.flag("transpose_b")}});
       }},
      {"Einsum BatchMatMul Tensordot", lower_contraction},
  };
}

}  // namespace reckon::tf
