// The look-ups that a Concat or an AddN joins become one node with it, and any other look-up a node of its own.
#include <algorithm>

#include "ops/defs.h"
#include "ops/keyed/ops.h"
#include "ops/keyed/together.h"
#include "ops/packed.h"
#include "ops/sparse.h"
#include "ops/variable_resource.h"
#include "runtime/passes/passes.h"

namespace reckon {
namespace {

bool is_matrix(const Tensor& tensor) {
  return tensor.dtype() == DType::kFloat32 && tensor.shape().rank() == 2 && tensor.shape()[1] != Shape::kUnknown;
}

// Has a table if `matrix` is segment_sum(table.gather_rows(ids), ...) and nothing else needs those rows.
LookupPart as_part(const Program& program, const Tensor& matrix) {
  const Node& sum = *matrix.node();
  if (!sum.is(kSegmentSum) || !sum.control_inputs.empty()) return {matrix};
  const Node& gather = *sum.inputs[0].node();
  const bool is_keyed = gather.is(keyed::kGather) && gather.attrs.get<double>("fill") == 0;
  if (!is_keyed && !gather.is(kGatherRows)) return {matrix};
  if (!gather.control_inputs.empty() || !program.has_one_use(sum.inputs[0])) return {matrix};
  Tensors entries{gather.inputs[0], sum.inputs[1], sum.inputs[2]};
  if (is_keyed) entries = outputs_of(make_node(keyed::kFindEntries, entries, {}, gather.resources));
  return {matrix, gather.resources[0], entries[0], entries[1], entries[2]};
}

void find_keys_together(std::vector<LookupPart>& parts) {
  std::vector<LookupPart*> by_key;
  std::vector<NodePtr> finds;
  for (LookupPart& part : parts) {
    if (!part.table || !part.ids.node()->is(keyed::kFindEntries)) continue;
    by_key.push_back(&part);
    finds.push_back(part.ids.node());
  }
  for (size_t i = 0; const Tensors& found : keyed::run_together(finds)) {
    LookupPart& part = *by_key[i++];
    part = {part.matrix, part.table, found[0], found[1], found[2]};
  }
}

std::optional<Tensors> pack_joined(const Program& program, const Node& node) {
  const bool joins = node.is(kAddN) || (node.is(kConcat) && node.attrs.get<int64_t>("axis") == 1);
  if (!joins || !node.control_inputs.empty() || !std::ranges::all_of(node.inputs, is_matrix)) return std::nullopt;
  std::vector<LookupPart> parts;
  for (const Tensor& input : node.inputs) {
    parts.push_back(program.has_one_use(input) ? as_part(program, input) : LookupPart{input});
  }
  if (std::ranges::none_of(parts, [](const LookupPart& part) { return part.table != nullptr; })) return std::nullopt;
  find_keys_together(parts);
  return Tensors{packed_lookup(parts, node.is(kAddN) ? Join::kSum : Join::kSideBySide)};
}

std::optional<Tensors> pack_alone(const Program& program, const NodePtr& node) {
  const LookupPart part = as_part(program, {node, 0});
  return part.table ? std::optional(Tensors{packed_lookup({part}, Join::kSum)}) : std::nullopt;
}

// Packing moves a read down to the node that it is packed into, where it must not come to see a write.
void rewrite_before_writes(Program& program, FunctionRef<std::optional<Tensors>(const NodePtr&)> rule) {
  const auto after_write = program.descendants([](const Node& node) { return node.op->effect == Effect::kWrites; });
  program.rewrite([&](const NodePtr& node) { return after_write.contains(node.get()) ? std::nullopt : rule(node); });
}

}  // namespace

void pack_lookups(Program& program) {
  rewrite_before_writes(program, [&](const NodePtr& node) { return pack_joined(program, *node); });
  rewrite_before_writes(program, [&](const NodePtr& node) { return pack_alone(program, node); });
}

}  // namespace reckon
