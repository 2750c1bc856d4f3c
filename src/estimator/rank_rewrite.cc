#include "estimator/rank_rewrite.h"

#include <algorithm>

#include "graph/traversal.h"
#include "ops/variable_resource.h"
#include "runtime/replicas.h"

namespace reckon {
namespace {

struct HostAttr : AttrObject {
  HostAttr(MeetingHost& meeting_host, const Node& node)
      : host(meeting_host), marker(node.name), parts(parts_of(node.attrs)), types(node.types) {}

  MeetingHost& host;
  std::string marker;
  MeetingParts parts;
  Types types;
};

const OpDef kAllReduce{
    .name = "AllReduce",
    .effect = Effect::kHost,
    .infer = [](const Node& node) { return node.attrs.object<HostAttr>("host").types; },
    .kernel =
        [](KernelArgs& args) {
          const auto& attr = args.attrs().object<HostAttr>("host");
          Values own(args.num_inputs());
          for (size_t i = 0; i < own.size(); ++i) own[i] = args.input(i);
          auto& results = args.scratch<Values>();
          attr.host.meet(attr.marker, attr.parts, own, results);
          for (size_t i = 0; i < results.size(); ++i) std::swap(results[i], args.outputs()[i].value);
        },
};

bool changes_model(const Node& node) {
  return node.op->effect == Effect::kWrites && std::ranges::any_of(node.resources, [](const auto& resource) {
           const auto* variable = dynamic_cast<const VariableResource*>(resource.get());
           return variable != nullptr && variable->role() != VariableRole::kLocal;
         });
}

}  // namespace

void rewrite_for_rank(Program& program, int rank, const std::string& loss, MeetingHost& host) {
  if (std::ranges::none_of(program.nodes(), [](const NodePtr& node) { return changes_model(*node); })) return;
  const std::unordered_set<const Node*> draws = meet_before_writes(program);
  Tensors shared;
  for (const NodePtr& node : program.nodes()) {
    if (changes_model(*node) || node->name == loss) shared.emplace_back(node, 0);
    if (draws.contains(node.get())) draw_as_replica(*node, -rank);  // The positive ones are for mirrored devices.
  }
  const std::vector<NodePtr> behind = ancestors(shared);
  const std::unordered_set<NodePtr> is_shared(behind.begin(), behind.end());

  // What a hook adds to one rank's plan must not change the order of the meetings there.
  Tensors previous;
  program.rewrite([&](const NodePtr& node) -> std::optional<Tensors> {
    if (!is_meeting(*node) || !is_shared.contains(node)) return std::nullopt;
    const ControlDependencies after_own(node->control_inputs), after_previous(previous);
    const NodePtr meeting = make_node(kAllReduce, node->inputs, {{"host", std::make_shared<HostAttr>(host, *node)}});
    previous = {{meeting, 0}};
    return outputs_of(meeting);
  });
}

}  // namespace reckon
