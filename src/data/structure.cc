#include "data/structure.h"

#include <algorithm>

#include "graph/function.h"
#include "reckon/data/element.h"

namespace reckon {

Tensor stand_in(const TensorType& type) {
  auto node = std::make_shared<Node>();
  node->op = &kPlaceholder;
  node->types = {type};
  return {std::move(node), 0};
}

Tensor tensor_spec(const Shape& shape, DType dtype) { return stand_in({dtype, shape}); }

RaggedTensor ragged_spec(DType dtype) {
  return {tensor_spec({Shape::kUnknown}, dtype), tensor_spec({Shape::kUnknown}, DType::kInt64)};
}

Nest with_types(const Nest& structure, const Types& types) {
  Tensors tensors(types.size());
  std::ranges::transform(types, tensors.begin(), stand_in);
  return structure.with_tensors(tensors);
}

std::vector<Part> parts_of(const Nest& nest) {
  if (nest.kind() == Nest::Kind::kTensor) return {Part::kDense};
  if (nest.kind() == Nest::Kind::kRagged) return {Part::kRaggedValues, Part::kRowSplits};
  std::vector<Part> found;
  for (const Nest& item : nest.items()) {
    const std::vector<Part> inner = parts_of(item);
    found.insert(found.end(), inner.begin(), inner.end());
  }
  return found;
}

bool is_same_but_for_shapes(const Nest& a, const Nest& b) {
  if (a.kind() != b.kind()) return false;
  if (a.kind() == Nest::Kind::kTensor) return a.tensor().dtype() == b.tensor().dtype();
  if (a.kind() == Nest::Kind::kRagged) return a.ragged().values.dtype() == b.ragged().values.dtype();
  return a.keys() == b.keys() && std::ranges::equal(a.items(), b.items(), is_same_but_for_shapes);
}

void expect_fit(const Nest& given, const Nest& signature, std::string_view source) {
  const auto has_declared_shape = [](const Tensor& tensor, const Tensor& declared) {
    return tensor.shape().is_compatible_with(declared.shape());
  };
  if (!is_same_but_for_shapes(given, signature) ||
      !std::ranges::equal(given.flatten(), signature.flatten(), has_declared_shape)) {
    fail("{} gave {}, and its output_signature is {}. Make them agree; a size of -1 allows any.", source,
         describe(given), describe(signature));
  }
}

Tensors conform(const Nest& given, const Nest& signature, std::string_view source) {
  Tensors tensors = given.flatten();
  const Tensors declared = signature.flatten();
  for (size_t i = 0; i < std::min(tensors.size(), declared.size()); ++i) {
    tensors[i] = adapt_literal(tensors[i], declared[i].dtype());
  }
  expect_fit(given.with_tensors(tensors), signature, source);
  return tensors;
}

void expect_tuple(const Nest& element, size_t items) {
  if (element.kind() != Nest::Kind::kTuple || element.items().size() != items) {
    fail("A function of {0} arguments needs elements that are tuples of {0}, not {1}. Let it take one Nest.", items,
         describe(element));
  }
}

}  // namespace reckon
