#include "graph/node.h"

#include <algorithm>

#include "graph/op.h"

namespace reckon {

// A long chain of nodes would overflow the stack if each destroyed its own inputs, so the first one does it in a loop.
Node::~Node() {
  std::vector<NodePtr> orphans;
  const auto adopt = [&](Node& node) {
    for (Tensors* edges : {&node.inputs, &node.control_inputs}) {
      for (const Tensor& edge : *edges) {
        if (edge.defined()) orphans.push_back(edge.node());
      }
      edges->clear();
    }
  };
  adopt(*this);
  while (!orphans.empty()) {
    const NodePtr orphan = std::move(orphans.back());
    orphans.pop_back();
    if (orphan.use_count() == 1) adopt(*orphan);
  }
}

void Node::reject_with(const std::string& reason) const {
  if (name.empty() || name == op->name) fail("{}: {}", op->name, reason);
  fail("{} (node {}): {}", op->name, quote(name), reason);
}

std::vector<TensorId> ids_of(const Tensors& tensors) {
  std::vector<TensorId> ids(tensors.size());
  std::ranges::transform(tensors, ids.begin(), id_of);
  return ids;
}

Tensors outputs_of(const NodePtr& node) {
  Tensors outputs;
  for (int i = 0; i < std::ssize(node->types); ++i) outputs.emplace_back(node, i);
  return outputs;
}

}  // namespace reckon
