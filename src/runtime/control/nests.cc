#include "runtime/control/nests.h"

#include <algorithm>

#include "reckon/ops/array.h"

namespace reckon {

void expect_predicate(const TensorType& predicate, std::string_view op) {
  if (predicate.dtype == DType::kBool && predicate.shape.is_compatible_with({})) return;
  fail(
      "{} needs a bool scalar to decide by, not {} {}. Use reduce_all() or reduce_any(), or where() to choose element "
      "by element.",
      op, predicate.dtype, predicate.shape);
}

bool is_true(const Value& predicate, std::string_view op) {
  expect_predicate({predicate.dtype(), predicate.shape()}, op);
  return predicate.number<bool>();
}

bool have_same_structure(const Nest& a, const Nest& b) {
  return a.kind() == b.kind() && a.keys() == b.keys() && std::ranges::equal(a.items(), b.items(), have_same_structure);
}

Tensors joined(Tensors first, const Tensors& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Types types_of(const Tensors& tensors) {
  Types types(tensors.size());
  std::ranges::transform(tensors, types.begin(), &Tensor::type);
  return types;
}

Tensors only_floats(Tensors tensors) {
  std::erase_if(tensors, [](const Tensor& tensor) { return !is_floating(tensor.dtype()); });
  return tensors;
}

Tensors spread_over_floats(const Tensors& values, const Tensors& like) {
  Tensors spread(like.size());
  auto next = values.begin();
  for (size_t i = 0; i < like.size(); ++i) {
    if (is_floating(like[i].dtype())) spread[i] = *next++;
  }
  return spread;
}

std::vector<bool> needed_among(const GradArgs& args, size_t first, size_t count) {
  std::vector<bool> needed(count);
  for (size_t i = 0; i < count; ++i) needed[i] = args.needs(first + i);
  return needed;
}

Tensors float_upstream(const GradArgs& args) {
  Tensors upstream;
  for (int i = 0; i < std::ssize(args.node().types); ++i) {
    if (!is_floating(args.output(i).dtype())) continue;
    upstream.push_back(args.upstream(i).defined() ? args.upstream(i) : zeros_like(args.output(i)));
  }
  return upstream;
}

}  // namespace reckon
