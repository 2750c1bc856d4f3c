#include "autodiff/backward.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "graph/traversal.h"
#include "ops/keyed/ops.h"
#include "ops/variable_resource.h"
#include "reckon/graph/graph.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

class Backward {
 public:
  Backward(const ForwardPass& pass, const Tensors& sources) : pass_(pass) {
    for (const Tensor& source : sources) wanted_.insert(id_of(source));
    for (const auto& [node, results] : pass) {
      if (!leads_to_source(*node)) continue;
      for (const Tensor& output : outputs_of(results)) {
        if (is_floating(output.dtype())) wanted_.insert(id_of(output));
      }
    }
  }

  void add(const Tensor& tensor, const Tensor& gradient) {
    if (gradient.defined() && is_wanted(tensor)) terms_[id_of(tensor)].push_back(gradient);
  }

  void run() {
    for (const ForwardStep& step : pass_ | std::views::reverse) {
      if (leads_to_source(*step.node)) pass_through(step);
    }
  }

  // Not defined if no gradient arrived.
  Tensor total(const Tensor& tensor) {
    Tensors& terms = terms_[id_of(tensor)];
    if (terms.size() > 1) terms = {add_n(terms)};
    return terms.empty() ? Tensor() : terms[0];
  }

 private:
  [[nodiscard]] bool is_wanted(const Tensor& tensor) const { return wanted_.contains(id_of(tensor)); }

  [[nodiscard]] bool leads_to_source(const Node& node) const {
    return std::ranges::any_of(node.inputs, [&](const Tensor& input) { return is_wanted(input); });
  }

  void pass_through(const ForwardStep& step) {
    const Node& node = *step.node;
    Tensors upstream = outputs_of(step.results);
    for (Tensor& output : upstream) output = total(output);
    if (std::ranges::none_of(upstream, &Tensor::defined)) return;
    if (!node.op->gradient) {
      fail<Unimplemented>("The op {}{} has no gradient. Put stop_gradient() around its input if none is needed.",
                          node.op->name, node.name.empty() ? "" : fmt::format(" (node {})", quote(node.name)));
    }
    std::vector<bool> needed(node.inputs.size());
    for (size_t i = 0; i < needed.size(); ++i) needed[i] = is_wanted(node.inputs[i]);
    const NameScope scope(node.name + "_grad");
    const DeviceScope beside_it(node.device);
    const Tensors downstream = node.op->gradient({node, step.results, std::move(upstream), std::move(needed)});
    for (size_t i = 0; i < downstream.size(); ++i) add(node.inputs[i], downstream[i]);
  }

  const ForwardPass& pass_;
  std::set<TensorId> wanted_;  // The sources, and the floats that depend on them.
  std::map<TensorId, Tensors> terms_;
};

Tensors from_sum(const ForwardPass& pass, const Tensor& y, const Tensors& sources) {
  if (!is_floating(y.dtype())) fail("Only floats have gradients, and {} is {}.", quote(y.name()), y.dtype());
  return backpropagate(pass, {y}, {ones_like(y)}, sources);
}

// A branch or loop that writes a variable also reads it out of our sight.
void refuse_hidden_reads(const Node& node, const std::map<const Resource*, GradientUses>& wanted) {
  if (node.op->effect != Effect::kWrites || std::ranges::none_of(node.types, is_floating, &TensorType::dtype)) return;
  for (const auto& resource : node.resources) {
    if (!wanted.contains(resource.get())) continue;
    fail<Unimplemented>("There is no gradient for {} through {}, which changes it. Change it outside that op.",
                        quote(resource->name()), quote(node.name));
  }
}

}  // namespace

std::optional<Gradient> GradientUses::join(const Variable& variable) {
  if (!rows.empty()) {
    Gradient sparse{variable, concat(rows, 0), concat(ids, 0)};
    if (dense.empty()) return sparse;
    dense.push_back(sparse.dense());
  }
  return dense.empty() ? std::nullopt : std::optional(Gradient{variable, add_n(dense)});
}

bool reads_variable(const Node& node) {
  return node.is(kReadVariable) || node.is(kGatherRows) || node.is(keyed::kGather);
}

ForwardPass forward_pass_of(const Tensors& outputs) {
  ForwardPass pass;
  for (const NodePtr& node : ancestors(outputs)) pass.emplace_back(node, node);
  return pass;
}

Tensors backpropagate(const ForwardPass& pass, const Tensors& outputs, const Tensors& upstream,
                      const Tensors& sources) {
  const NameScope scope("gradients");
  Backward backward(pass, sources);
  for (size_t i = 0; i < outputs.size(); ++i) backward.add(outputs[i], upstream[i]);
  backward.run();
  Tensors result = sources;
  for (Tensor& source : result) source = backward.total(source);
  return result;
}

Tensors backpropagate(const ForwardPass& pass, const Tensor& y, const Tensors& sources) {
  Tensors result = from_sum(pass, y, sources);
  // A Variable becomes a Tensor by a new read, which `y` knows nothing of.
  Variables variables;
  std::vector<size_t> places;
  for (size_t i = 0; i < sources.size(); ++i) {
    if (result[i].defined()) continue;
    const auto step = std::ranges::find(pass, sources[i].node(), &ForwardStep::results);
    const Node& maker = step == pass.end() ? *sources[i].node() : *step->node;
    if (!maker.is(kReadVariable)) continue;
    variables.push_back(as_variable(maker.resources[0]));
    places.push_back(i);
  }
  if (variables.empty()) return result;
  for (const Gradient& gradient : backpropagate(pass, y, variables)) {
    for (size_t i = 0; i < variables.size(); ++i) {
      if (variables[i].resource() == gradient.variable.resource()) result[places[i]] = gradient.dense();
    }
  }
  return result;
}

Gradients backpropagate(const ForwardPass& pass, const Tensor& y, const Variables& variables) {
  std::map<const Resource*, GradientUses> uses;
  for (const Variable& variable : variables) uses[variable.resource().get()];
  std::vector<const Node*> reads;
  Tensors sources;
  for (const auto& [node, results] : pass) {
    refuse_hidden_reads(*node, uses);
    if (!reads_variable(*node) || !uses.contains(node->resources[0].get())) continue;
    reads.push_back(node.get());
    sources.emplace_back(results, 0);
  }

  const Tensors found = from_sum(pass, y, sources);
  const NameScope scope("gradients");
  for (size_t i = 0; i < reads.size(); ++i) {
    if (!found[i].defined()) continue;
    GradientUses& own = uses[reads[i]->resources[0].get()];
    const bool is_whole = reads[i]->is(kReadVariable);
    (is_whole ? own.dense : own.rows).push_back(found[i]);
    if (!is_whole) own.ids.push_back(reads[i]->inputs[0]);
  }
  Gradients result;
  for (const Variable& variable : variables) {
    if (auto gradient = std::exchange(uses[variable.resource().get()], {}).join(variable)) result.push_back(*gradient);
  }
  return result;
}

}  // namespace reckon
