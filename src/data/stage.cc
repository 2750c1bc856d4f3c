#include "data/stage.h"

#include "graph/function.h"

namespace reckon {

Stage::Stage(Nest structure) : structure_(std::move(structure)) {
  for (const Tensor& tensor : structure_.flatten()) {
    if (tensor.dtype() == DType::kVoid) {
      fail("An element of a dataset cannot hold {}, which has no value.", quote(tensor.name()));
    }
    types_.push_back({tensor.dtype(), tensor.shape()});
  }
  if (types_.empty()) fail("An element of a dataset needs at least one tensor.");
}

Tensor stand_in(const TensorType& type) {
  auto node = std::make_shared<Node>();
  node->op = &kPlaceholder;
  node->types = {type};
  return {std::move(node), 0};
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

}  // namespace reckon
