#include "reckon/autodiff/gradients.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "graph/graph_state.h"
#include "graph/traversal.h"
#include "ops/sparse.h"
#include "ops/variable_resource.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

// Sends the gradient of sum(y) back to the sources.
class Backward {
 public:
  Backward(const Tensor& y, const std::vector<NodePtr>& order, const Tensors& sources) {
    if (!is_floating(y.dtype())) fail("Only floats have gradients, and {} is {}.", quote(y.name()), y.dtype());
    for (const Tensor& source : sources) wanted_.insert(id_of(source));
    for (const NodePtr& node : order) {
      if (!leads_to_source(*node)) continue;
      for (const Tensor& output : outputs_of(node)) {
        if (is_floating(output.dtype())) wanted_.insert(id_of(output));
      }
    }
    terms_[id_of(y)] = {ones_like(y)};
    for (const NodePtr& node : order | std::views::reverse) {
      if (leads_to_source(*node)) pass_through(node);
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

  void pass_through(const NodePtr& node) {
    Tensors upstream;
    for (const Tensor& output : outputs_of(node)) upstream.push_back(total(output));
    if (std::ranges::none_of(upstream, &Tensor::defined)) return;
    if (!node->op->gradient) {
      fail<Unimplemented>(
          "The op {} (node {}) has no gradient. Put stop_gradient() around its input if none is needed.",
          node->op->name, quote(node->name));
    }
    const NameScope scope(node->name + "_grad");
    std::vector<bool> needed;
    for (const Tensor& input : node->inputs) needed.push_back(is_wanted(input));
    const Tensors downstream = node->op->gradient({*node, node, std::move(upstream), std::move(needed)});
    for (size_t i = 0; i < downstream.size(); ++i) {
      if (downstream[i].defined() && is_wanted(node->inputs[i])) {
        terms_[id_of(node->inputs[i])].push_back(downstream[i]);
      }
    }
  }

  std::set<TensorId> wanted_;  // The sources, and the floats that depend on them.
  std::map<TensorId, Tensors> terms_;
};

// Joins the gradients of all the places where a variable is read or gathered from.
std::optional<Gradient> collect(const Variable& variable, const Tensors& uses, Backward& backward) {
  Tensors dense, rows, ids;
  for (const Tensor& use : uses) {
    const Tensor gradient = backward.total(use);
    if (!gradient.defined()) continue;
    (use.node()->is(kGatherRows) ? rows : dense).push_back(gradient);
    if (use.node()->is(kGatherRows)) ids.push_back(use.node()->inputs[0]);
  }
  if (!rows.empty()) {
    Gradient sparse{variable, concat(rows, 0), concat(ids, 0)};
    if (dense.empty()) return sparse;
    dense.push_back(sparse.dense());
  }
  return dense.empty() ? std::nullopt : std::optional(Gradient{variable, add_n(dense)});
}

}  // namespace

Tensor Gradient::dense() const { return is_sparse() ? sum_by_index(values, ids, variable.shape()[0]) : values; }

Tensors gradients(const Tensor& y, const Tensors& xs) {
  require_graph("gradients");
  const NameScope scope("gradients");
  Backward backward(y, ancestors({y}), xs);
  Tensors result;
  for (const Tensor& x : xs) result.push_back(backward.total(x));
  return result;
}

std::vector<Gradient> variable_gradients(const Tensor& y, const Variables& variables) {
  require_graph("variable_gradients");
  const NameScope scope("gradients");
  const std::vector<NodePtr> order = ancestors({y});
  std::map<const Resource*, Tensors> uses;
  for (const Variable& variable : variables) uses[variable.resource().get()];
  Tensors sources;
  for (const NodePtr& node : order) {
    if ((node->is(kReadVariable) || node->is(kGatherRows)) && uses.contains(node->resources[0].get())) {
      uses[node->resources[0].get()].push_back(sources.emplace_back(node, 0));
    }
  }

  Backward backward(y, order, sources);
  std::vector<Gradient> result;
  for (const Variable& variable : variables) {
    if (auto gradient = collect(variable, std::exchange(uses[variable.resource().get()], {}), backward)) {
      result.push_back(*gradient);
    }
  }
  return result;
}

}  // namespace reckon
