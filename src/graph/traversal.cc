#include "graph/traversal.h"

#include <utility>

#include "graph/tensor_map.h"

namespace reckon {

std::vector<NodePtr> ancestors(const Tensors& roots, FunctionRef<bool(const Tensor&)> stop_at) {
  struct Visit {
    const NodePtr* node;
    size_t next_edge = 0;
  };
  std::vector<NodePtr> order;
  std::vector<Visit> stack;
  TensorMap<bool> seen;
  const auto follow = [&](const Tensor& edge) {
    if (!stop_at(edge) && !std::exchange(seen[{edge.node().get(), 0}], true)) stack.push_back({&edge.node()});
  };
  for (const Tensor& root : roots) {
    follow(root);
    while (!stack.empty()) {
      const Node& node = **stack.back().node;
      const size_t edge = stack.back().next_edge++;
      if (edge < node.inputs.size()) {
        follow(node.inputs[edge]);
      } else if (edge < node.inputs.size() + node.control_inputs.size()) {
        follow(node.control_inputs[edge - node.inputs.size()]);
      } else {
        order.push_back(*stack.back().node);
        stack.pop_back();
      }
    }
  }
  return order;
}

std::vector<NodePtr> ancestors(const Tensors& roots) {
  return ancestors(roots, [](const Tensor&) { return false; });
}

}  // namespace reckon
