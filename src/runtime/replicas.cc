#include "runtime/replicas.h"

#include <algorithm>
#include <ranges>

#include "autodiff/variation.h"
#include "ops/apply.h"
#include "ops/batch_share.h"
#include "ops/variable_resource.h"
#include "runtime/control/body.h"

namespace reckon {
namespace {

// The one among the most devices, since replicate_model_fn may run within a process that is itself a replica.
NodePtr finest_share(const std::vector<NodePtr>& nodes) {
  NodePtr finest;
  for (const NodePtr& node : nodes) {
    if (node->is(kShareBatch) && (!finest || mirrors_of(*node).size() > mirrors_of(*finest).size())) finest = node;
  }
  return finest;
}

std::unordered_set<const Node*> draws_before_meetings(const std::vector<NodePtr>& nodes) {
  std::unordered_set<const Node*> leading, draws;
  for (const NodePtr& node : nodes | std::views::reverse) {
    if (splits_batch(*node) || (!is_meeting(*node) && !leading.contains(node.get()))) continue;
    for (const Tensor& input : node->inputs) leading.insert(input.node().get());
    if (may_draw(*node)) draws.insert(node.get());
  }
  return draws;
}

// A branch or loop that also computes for the model is part of its replica.
bool only_writes(const Node& node) {
  return node.op->effect == Effect::kWrites && std::ranges::none_of(node.types, is_floating, &TensorType::dtype);
}

void meet_inputs(Node& write, Variation& variation, const Tensor& rows) {
  const bool takes_rows = !write.is(kAssign) && !write.is(kAssignAdd) && !write.is(kApplyDense);
  for (Tensor& input : write.inputs) {
    if (!takes_rows || !variation.has_rows(input)) {
      input = variation.met(input, rows);
      continue;
    }
    Meeting meeting(rows);
    const size_t place = meeting.add_rows(input);
    input = meeting.hold(kMeetValues)[place];
  }
}

// The copies of nodes for the replicas after the first.
class Mirror {
 public:
  explicit Mirror(std::vector<Device> devices) : devices_(std::move(devices)) {}

  [[nodiscard]] bool has_copied_input(const Node& node) const {
    return std::ranges::any_of(node.inputs, [&](const Tensor& input) { return copies_.contains(input.node().get()); });
  }

  void copy(const NodePtr& node) {
    for (size_t replica = 1; replica < devices_.size(); ++replica) {
      const auto copy = std::make_shared<Node>(*node);
      copy->inputs = in_replica(node->inputs, replica);
      copy->control_inputs = in_replica(node->control_inputs, replica);
      if (copy->device == devices_[0]) copy->device = devices_[replica];
      if (copy->is(kShareBatch)) copy->attrs.set("replica", static_cast<int64_t>(replica));
      draw_as_replica(*copy, static_cast<int64_t>(replica));
      copies_[node.get()].push_back(copy);
    }
  }

  [[nodiscard]] Tensors combined_inputs(const Node& marker) const {
    Tensors all = marker.inputs;
    for (size_t replica = 1; replica < devices_.size(); ++replica) {
      std::ranges::copy(in_replica(marker.inputs, replica), std::back_inserter(all));
    }
    return outputs_of(make_node(kCombineReplicas, std::move(all), marker.attrs));
  }

 private:
  [[nodiscard]] Tensors in_replica(Tensors tensors, size_t replica) const {
    for (Tensor& tensor : tensors) {
      const auto found = copies_.find(tensor.node().get());
      if (found != copies_.end()) tensor = {found->second[replica - 1], tensor.index()};
    }
    return tensors;
  }

  std::vector<Device> devices_;
  std::map<const Node*, std::vector<NodePtr>> copies_;
};

}  // namespace

std::unordered_set<const Node*> meet_before_writes(Program& program, bool is_among_mirrors) {
  const std::vector<NodePtr> nodes = program.nodes();
  std::unordered_set<const Node*> draws = draws_before_meetings(nodes);
  const NodePtr share = finest_share(nodes);
  if (!share) return draws;
  Variation variation(is_among_mirrors, [&](const Node& node) { return draws.contains(&node); });
  Tensor rows;
  program.rewrite([&](const NodePtr& node) -> std::optional<Tensors> {
    if (!only_writes(*node)) return std::nullopt;
    if (!rows.defined()) rows = make_op(kShareBatch, {share->inputs[0]}, share->attrs);
    const NameScope scope(node->name);
    meet_inputs(*node, variation, rows);
    return std::nullopt;
  });
  return draws;
}

// A random op is known by its seed if it has one, and else by its name. A branch or loop has a tag for those inside.
void draw_as_replica(Node& node, int64_t replica) {
  if (replica == 0) return;
  node.name = fmt::format("replica_{}/{}", replica, node.name);
  if (!may_draw(node)) return;
  if (const auto* seed = node.attrs.find<int64_t>("seed")) {
    node.attrs.set("seed", static_cast<int64_t>(RandomStream(*seed).bits(replica)));
  }
  if (kIf.has(*node.op) || kWhile.has(*node.op)) {
    const auto bodies = std::make_shared<Bodies>(node.attrs.object<Bodies>("bodies"));
    bodies->random_tag = RandomStream(bodies->random_tag).bits(replica);
    node.attrs.set("bodies", bodies);
  }
}

void mirror_replicas(Program& program) {
  const NodePtr share = finest_share(program.nodes());
  if (!share || !splits_batch(*share)) return;
  const std::unordered_set<const Node*> draws = meet_before_writes(program, /*is_among_mirrors=*/true);
  Mirror mirror(mirrors_of(*share));
  program.rewrite([&](const NodePtr& node) -> std::optional<Tensors> {
    if (!splits_batch(*node) && !draws.contains(node.get()) && !mirror.has_copied_input(*node)) return std::nullopt;
    if (is_meeting(*node)) {
      node->inputs = mirror.combined_inputs(*node);
    } else if (!only_writes(*node)) {
      mirror.copy(node);
    }
    return std::nullopt;
  });
}

void drop_markers(Program& program) {
  const auto is_idle = [](const NodePtr& node) {
    return node->control_inputs.empty() && (is_meeting(*node) || (node->is(kShareBatch) && !splits_batch(*node)));
  };
  if (std::ranges::none_of(program.nodes(), is_idle)) return;
  program.rewrite([&](const NodePtr& node) -> std::optional<Tensors> {
    if (!is_idle(node)) return std::nullopt;
    return Tensors(node->inputs.end() - std::ssize(node->types), node->inputs.end());
  });
}

}  // namespace reckon
