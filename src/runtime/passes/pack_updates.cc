// The sparse updates of one optimizer become one node, which reads its gradients straight from the layer above.
#include <algorithm>
#include <set>

#include "ops/apply.h"
#include "ops/defs.h"
#include "ops/packed.h"
#include "ops/sparse.h"
#include "runtime/passes/passes.h"

namespace reckon {
namespace {

struct Pack {
  std::vector<UpdatePart> parts;
  Tensors control_inputs;
  Tensor packed;
};

// Adds the update to its pack if it ends the chain that ops/sparse.h describes.
bool add_to_pack(const Node& apply, Pack& pack) {
  const Node& sum = *apply.inputs[2].node();
  if (!sum.is(kSumByIndex) || !sum.inputs[0].node()->is(kSegmentSpread)) return false;
  const Node& spread = *sum.inputs[0].node();
  UpdatePart part{apply.resources, spread.inputs[0], 0, spread.inputs[1], spread.inputs[2],
                  sum.inputs[1],   apply.inputs[1]};
  std::vector chain{&apply, &sum, &spread};
  if (const Node& slice = *part.upstream.node(); slice.is(kSlice) && slice.attrs.get<int64_t>("axis") == 1) {
    part.upstream = slice.inputs[0];
    part.first_column = slice.attrs.get<int64_t>("first");
    chain.push_back(&slice);
  }
  pack.parts.push_back(std::move(part));
  for (const Node* node : chain) {
    pack.control_inputs.insert(pack.control_inputs.end(), node->control_inputs.begin(), node->control_inputs.end());
  }
  return true;
}

// Updates may trade places only if nothing can tell: each variable is written once, and not used after any of them.
std::set<const Resource*> order_matters(const Program& program, const std::vector<NodePtr>& nodes) {
  const auto after_update = program.descendants([](const Node& node) { return node.is(kApplySparse); });
  std::set<const Resource*> written, found;
  for (const NodePtr& node : nodes) {
    for (const auto& resource : node->resources) {
      const bool written_again = node->op->effect == Effect::kWrites && !written.insert(resource.get()).second;
      if (written_again || after_update.contains(node.get())) found.insert(resource.get());
    }
  }
  return found;
}

}  // namespace

void pack_updates(Program& program) {
  const std::vector<NodePtr> nodes = program.nodes();
  const std::set<const Resource*> pinned = order_matters(program, nodes);
  std::map<std::pair<const RuleAttr*, TensorId>, Pack> packs;
  std::map<const Node*, Pack*> pack_of;
  for (const NodePtr& node : nodes) {
    if (!node->is(kApplySparse)) continue;
    if (std::ranges::any_of(node->resources, [&](const auto& resource) { return pinned.contains(resource.get()); })) {
      continue;
    }
    Pack& pack = packs[{&node->attrs.object<RuleAttr>("rule"), id_of(node->inputs[0])}];
    if (add_to_pack(*node, pack)) pack_of[node.get()] = &pack;
  }

  program.rewrite([&](const NodePtr& node) -> std::optional<Tensors> {
    if (!pack_of.contains(node.get())) return std::nullopt;
    Pack& pack = *pack_of[node.get()];
    if (!pack.packed.defined()) {
      const ControlDependencies after(pack.control_inputs);
      pack.packed = packed_update(pack.parts, node->inputs[0], node->attrs);
    }
    return Tensors{pack.packed};
  });
}

}  // namespace reckon
