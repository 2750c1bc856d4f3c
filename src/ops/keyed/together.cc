#include "ops/keyed/together.h"

#include <algorithm>

#include "base/thread_pool.h"
#include "reckon/graph/graph.h"

namespace reckon::keyed {
namespace {

// Below this many keys, waking another thread costs more than it saves.
constexpr int64_t kKeysWorthSharing = 256;

struct Members : AttrObject {
  explicit Members(std::vector<NodePtr> all) : nodes(std::move(all)) {}
  std::vector<NodePtr> nodes;
};

const std::vector<NodePtr>& members_of(const Node& node) { return node.attrs.object<Members>("members").nodes; }

// A plan keeps its inputs and resources at their addresses, so this is done once.
std::vector<KernelArgs> divide(const KernelArgs& args) {
  std::vector<KernelArgs> parts;
  size_t input = 0, resource = 0;
  for (const NodePtr& member : members_of(args.node())) {
    std::vector<const Value*> inputs(member->inputs.size());
    std::vector<ResourceState*> states(member->resources.size());
    std::ranges::generate(inputs, [&] { return &args.input(input++); });
    std::ranges::generate(states, [&] { return &args.resource<ResourceState>(resource++); });
    parts.emplace_back(*member, std::move(inputs), std::move(states), args.seed());
  }
  return parts;
}

void run_members(KernelArgs& args) {
  auto& parts = args.scratch<std::vector<KernelArgs>>();
  if (parts.empty()) parts = divide(args);
  int64_t keys = 0;
  for (const KernelArgs& part : parts) keys += part.input(0).size();
  const auto run = [&](int64_t i) { parts[i].node().op->kernel(parts[i]); };
  if (keys >= kKeysWorthSharing) {
    parallel_for(std::ssize(parts), run);
  } else {
    for (int64_t i = 0; i < std::ssize(parts); ++i) run(i);
  }
  size_t next = 0;
  for (KernelArgs& part : parts) {
    for (const Slot& result : part.outputs()) args.forward(next++, result.value);
  }
}

Types infer_members(const Node& node) {
  Types types;
  for (const NodePtr& member : members_of(node)) types.insert(types.end(), member->types.begin(), member->types.end());
  return types;
}

const OpDef kPureTogether{.name = "PackedKeyedEntries", .infer = infer_members, .kernel = run_members};
const OpDef kReadTogether{
    .name = "PackedKeyedFind", .effect = Effect::kReads, .infer = infer_members, .kernel = run_members};
const OpDef kWriteTogether{
    .name = "PackedKeyedAdmit", .effect = Effect::kWrites, .infer = infer_members, .kernel = run_members};

}  // namespace

std::vector<Tensors> run_together(const std::vector<NodePtr>& nodes) {
  if (nodes.empty()) return {};
  Tensors inputs, control_inputs;
  Resources resources;
  for (const NodePtr& node : nodes) {
    inputs.insert(inputs.end(), node->inputs.begin(), node->inputs.end());
    control_inputs.insert(control_inputs.end(), node->control_inputs.begin(), node->control_inputs.end());
    resources.insert(resources.end(), node->resources.begin(), node->resources.end());
  }
  const Effect effect = nodes[0]->op->effect;
  const OpDef& op = effect == Effect::kWrites  ? kWriteTogether
                    : effect == Effect::kReads ? kReadTogether
                                               : kPureTogether;
  const ControlDependencies after(control_inputs);
  const NodePtr all = make_node(op, inputs, {{"members", std::make_shared<Members>(nodes)}}, resources);
  std::vector<Tensors> results;
  int next = 0;
  for (const NodePtr& node : nodes) {
    std::ranges::generate(results.emplace_back(node->types.size()), [&] { return Tensor(all, next++); });
  }
  return results;
}

}  // namespace reckon::keyed
