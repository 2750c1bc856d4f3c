#include <algorithm>
#include <tuple>

#include "runtime/passes/passes.h"

namespace reckon {

void merge_duplicates(Program& program) {
  using Key = std::tuple<const OpDef*, std::vector<TensorId>, std::vector<TensorId>>;
  std::map<Key, std::vector<NodePtr>> seen;
  program.rewrite([&](const NodePtr& node) -> std::optional<Tensors> {
    if (node->op->effect != Effect::kPure) return std::nullopt;
    std::vector<NodePtr>& alike = seen[{node->op, ids_of(node->inputs), ids_of(node->control_inputs)}];
    const auto twin = std::ranges::find_if(alike, [&](const NodePtr& other) {
      return other->values == node->values && (node->is(kConst) || other->attrs == node->attrs);
    });
    if (twin != alike.end()) return outputs_of(*twin);
    alike.push_back(node);
    return std::nullopt;
  });
}

}  // namespace reckon
