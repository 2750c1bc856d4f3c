#include "runtime/passes/hash_in_place.h"

#include <unordered_map>
#include <unordered_set>

#include "ops/ids.h"

namespace reckon {

void hash_in_place(Program& program) {
  std::unordered_map<const Node*, const Node*> hasher_of;
  for (const NodePtr& node : program.nodes()) {
    if (node->op->name != "StringToHashBucketFast" || !node->control_inputs.empty()) continue;
    const Tensor& keys = node->inputs[0];
    if (keys.dtype() == DType::kString && keys.node()->op->name == "DropMissing") {
      hasher_of[keys.node().get()] = node.get();
    }
  }

  std::unordered_set<const Node*> needless;
  program.rewrite([&](const NodePtr& node) -> std::optional<Tensors> {
    if (needless.contains(node.get())) return node->inputs;
    const auto hasher = hasher_of.find(node.get());
    if (hasher == hasher_of.end() || !program.has_one_use({node, 0})) return std::nullopt;
    needless.insert(hasher->second);
    const ControlDependencies after(node->control_inputs);
    const RaggedTensor ids = hash_present(node->inputs[0], hasher->second->attrs.get<int64_t>("buckets"));
    return Tensors{ids.values, ids.row_splits};
  });
}

}  // namespace reckon
