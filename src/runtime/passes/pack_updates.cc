// The sparse updates of one optimizer become one node, which reads its gradients straight from the layer above.
#include <algorithm>
#include <set>

#include "ops/apply.h"
#include "ops/defs.h"
#include "ops/keyed/ops.h"
#include "ops/keyed/together.h"
#include "ops/packed.h"
#include "ops/sparse.h"
#include "runtime/passes/passes.h"

namespace reckon {
namespace {

struct Pack {
  std::vector<UpdatePart> parts;
  std::vector<size_t> keyed_parts;
  std::vector<NodePtr> admissions;  // One for each of those.
  Tensors control_inputs;
  Tensor packed;
};

// The keyed tables admit their keys together, and are then updated by row like the others.
void turn_keys_into_rows(Pack& pack) {
  std::erase_if(pack.control_inputs,
                [&](const Tensor& edge) { return std::ranges::count(pack.admissions, edge.node()) > 0; });
  std::vector<NodePtr> filters;
  for (const Tensors& rows : keyed::run_together(pack.admissions)) {
    const UpdatePart& part = pack.parts[pack.keyed_parts[filters.size()]];
    filters.push_back(make_node(keyed::kHeldEntries, {part.positions, part.splits, part.scales, rows[0]}));
  }
  for (size_t i = 0; const Tensors& held : keyed::run_together(filters)) {
    UpdatePart& part = pack.parts[pack.keyed_parts[i++]];
    part.variables.pop_back();
    part.positions = held[0];
    part.splits = held[1];
    part.scales = held[2];
    part.distinct_ids = held[3];
  }
}

bool is_sparse_update(const Node& node) { return node.is(kApplySparse) || node.is(keyed::kApply); }

// The one that the update of a keyed table waits for, if it is of the same keys.
Tensor admission_before(const Node& apply) {
  const auto found = std::ranges::find_if(apply.control_inputs, [&](const Tensor& edge) {
    const Node& node = *edge.node();
    return node.is(keyed::kAdmit) && node.resources[0] == apply.resources.back() &&
           id_of(node.inputs[0]) == id_of(apply.inputs[1]);
  });
  return found != apply.control_inputs.end() ? *found : Tensor();
}

// Adds the update to its pack if it ends the chain that ops/sparse.h describes.
bool add_to_pack(const Node& apply, Pack& pack) {
  const Node& sum = *apply.inputs[2].node();
  if (!sum.is(kSumByIndex) || !sum.inputs[0].node()->is(kSegmentSpread)) return false;
  const Tensor admission = admission_before(apply);
  if (apply.is(keyed::kApply) && !admission.defined()) return false;
  const Node& spread = *sum.inputs[0].node();
  UpdatePart part{apply.resources, spread.inputs[0], 0, spread.inputs[1], spread.inputs[2],
                  sum.inputs[1],   apply.inputs[1]};
  std::vector chain{&apply, &sum, &spread};
  if (const Node& slice = *part.upstream.node(); slice.is(kSlice) && slice.attrs.get<int64_t>("axis") == 1) {
    part.upstream = slice.inputs[0];
    part.first_column = slice.attrs.get<int64_t>("first");
    chain.push_back(&slice);
  }
  if (admission.defined()) {
    pack.keyed_parts.push_back(pack.parts.size());
    pack.admissions.push_back(admission.node());
  }
  pack.parts.push_back(std::move(part));
  for (const Node* node : chain) {
    pack.control_inputs.insert(pack.control_inputs.end(), node->control_inputs.begin(), node->control_inputs.end());
  }
  return true;
}

// Updates may trade places only if nothing can tell: each variable is written once, and not used after any of them.
// An admission is part of its update.
std::set<const Resource*> order_matters(const Program& program, const std::vector<NodePtr>& nodes) {
  const auto after_update = program.descendants([](const Node& node) { return is_sparse_update(node); });
  std::set<const Resource*> written, found;
  for (const NodePtr& node : nodes) {
    const bool is_write = node->op->effect == Effect::kWrites && !node->is(keyed::kAdmit);
    for (const auto& resource : node->resources) {
      const bool written_again = is_write && !written.insert(resource.get()).second;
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
    if (!is_sparse_update(*node)) continue;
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
      turn_keys_into_rows(pack);
      const ControlDependencies after(pack.control_inputs);
      pack.packed = packed_update(pack.parts, node->inputs[0], node->attrs);
    }
    return Tensors{pack.packed};
  });
}

}  // namespace reckon
