#include "runtime/passes/place.h"

#include <algorithm>
#include <set>

#include "device/twins.h"
#include "ops/defs.h"
#include "ops/variable_resource.h"

namespace reckon {
namespace {

constexpr Device kHost;

const VariableResource* first_variable(const Node& node) {
  return node.resources.empty() ? nullptr : dynamic_cast<const VariableResource*>(node.resources[0].get());
}

// Counters, rates and metrics are read by the host, and an eager variable by anybody.
Device home_of(const VariableResource& variable, const DeviceChoice& choice) {
  const Device asked = choice.of(variable.device());
  const bool is_weights = is_floating(variable.type().dtype) && variable.type().shape.rank() > 0 &&
                          variable.role() != VariableRole::kLocal && variable.eager_state() == nullptr;
  return is_weights ? asked : kHost;
}

class Placer {
 public:
  explicit Placer(const DeviceChoice& choice) : choice_(choice) {}

  // Nodes must come after their inputs.
  void decide(const Node& node) {
    const Abilities abilities = abilities_of(node);
    Decision& decision = decisions_[&node];
    decision.runs_on = abilities.has_twin ? device_for(node, abilities) : kHost;
    decision.sums_across = !decision.runs_on.is_cpu() && sums_across(node, decision.runs_on);
    const bool is_view = !node.inputs.empty() && abilities.need(0) == Need::kView;
    decision.results_on = is_view ? location(node.inputs[0]) : decision.runs_on;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Tensor& input = node.inputs[i];
      decision.inputs_on.push_back(decision.sums_across ? location(input)
                                                        : wanted_on(abilities.need(i), input, decision.runs_on));
      want(input, decision.inputs_on.back());
    }
  }

  void want(const Tensor& tensor, const Device& device) {
    if (tensor.dtype() != DType::kVoid && location(tensor) != device) copies_[id_of(tensor)][device];
  }

  // Changes the node in place, so that it keeps its name, from which its random numbers come, and its turn among the
  // writes.
  void carry_out(Node& node) {
    const Decision& decision = decisions_.at(&node);
    for (size_t i = 0; i < node.inputs.size(); ++i) node.inputs[i] = on(decision.inputs_on[i], node.inputs[i]);
    if (decision.sums_across) {
      node.op = &kSumAcrossDevices;
    } else if (!decision.runs_on.is_cpu()) {
      use_twin(node, decision.runs_on);
    }
    if (choice_.logs() && !node.is(kConst)) notice("{} ({}): {}", node.name, node.op->name, decision.results_on);
  }

  Tensor on(const Device& device, const Tensor& tensor) {
    if (tensor.dtype() == DType::kVoid || location(tensor) == device) return tensor;
    std::map<Device, Tensor>& copies = copies_.at(id_of(tensor));
    if (!copies.at(device).defined()) {
      std::vector<Device> targets;
      targets.reserve(copies.size());
      for (const auto& entry : copies) targets.push_back(entry.first);
      for (size_t i = 0; const Tensor& copy : copies_on(targets, tensor)) copies[targets[i++]] = copy;
    }
    return copies.at(device);
  }

 private:
  struct Decision {
    Device runs_on;
    Device results_on;
    std::vector<Device> inputs_on;
    bool sums_across = false;
  };

  [[nodiscard]] Device location(const Tensor& tensor) const { return decisions_.at(tensor.node().get()).results_on; }

  // Light work stays on the host until one of its inputs has left it.
  [[nodiscard]] Device device_for(const Node& node, const Abilities& abilities) const {
    if (const VariableResource* variable = first_variable(node)) return home_of(*variable, choice_);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Device source = location(node.inputs[i]);
      if (!source.is_cpu() && abilities.need(i) != Need::kHost) return node.device ? choice_.of(node.device) : source;
    }
    return abilities.is_heavy ? choice_.of(node.device) : kHost;
  }

  [[nodiscard]] Device wanted_on(Need need, const Tensor& input, const Device& runs_on) const {
    if (need == Need::kShape || need == Need::kView) return location(input);
    return need == Need::kHost || (need == Need::kIndices && location(input).is_cpu()) ? kHost : runs_on;
  }

  // As when the gradients of replicas meet.
  [[nodiscard]] bool sums_across(const Node& node, const Device& root) const {
    std::set<Device> seen;
    return node.is(kAddN) && location(node.inputs[0]) == root &&
           std::ranges::all_of(node.inputs, [&](const Tensor& term) {
             return location(term).kind == root.kind && seen.insert(location(term)).second;
           });
  }

  const DeviceChoice& choice_;
  std::map<const Node*, Decision> decisions_;
  std::map<TensorId, std::map<Device, Tensor>> copies_;
};

}  // namespace

bool uses_devices(const Program& program, const DeviceChoice& choice) {
  bool any = false;
  for (const NodePtr& node : program.nodes()) {
    if (!choice.of(node->device).is_cpu()) any = true;
    if (const VariableResource* variable = first_variable(*node)) any = !home_of(*variable, choice).is_cpu() || any;
  }
  return any;
}

void place(Program& program, const DeviceChoice& choice) {
  Placer placer(choice);
  for (const NodePtr& node : program.nodes()) placer.decide(*node);
  for (const Tensor& fetch : program.fetches()) placer.want(fetch, kHost);
  program.rewrite([&](const NodePtr& node) -> std::optional<Tensors> {
    placer.carry_out(*node);
    return std::nullopt;
  });
  program.replace_fetches([&](const Tensor& fetch) { return placer.on(kHost, fetch); });
}

}  // namespace reckon
