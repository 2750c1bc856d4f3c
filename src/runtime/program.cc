#include "runtime/program.h"

#include <algorithm>

#include "graph/function.h"
#include "graph/traversal.h"

namespace reckon {
namespace {

using Replacements = TensorMap<Tensor>;

void redirect(Tensors& edges, const Replacements& replacements) {
  for (Tensor& edge : edges) {
    if (const Tensor* found = replacements.find(id_of(edge))) edge = *found;
  }
}

void redirect(Node& node, const Replacements& replacements) {
  redirect(node.inputs, replacements);
  redirect(node.control_inputs, replacements);
}

}  // namespace

Program::Program(const Tensors& fetches, const Tensors& feeds) : fetches_(fetches) {
  const Graph::Scope building(scratch_);
  Replacements fed;
  for (const Tensor& feed : feeds) {
    feeds_.push_back(make_placeholder({feed.dtype(), feed.shape()}));
    if (fed.find(id_of(feed)) != nullptr) fail("{} is fed twice.", quote(feed.name()));
    fed[id_of(feed)] = feeds_.back();
  }
  Replacements copies = fed;
  const auto is_leaf = [&](const Tensor& tensor) { return tensor.has_value() || fed.find(id_of(tensor)) != nullptr; };
  for (const NodePtr& node : ancestors(fetches, is_leaf)) {
    const auto copy = std::make_shared<Node>(*node);
    copy->graph_id = 0;
    redirect(*copy, copies);
    for (int i = 0; i < std::ssize(copy->types); ++i) {
      if (Tensor& known = copies[{node.get(), i}]; !known.defined()) known = {copy, i};
    }
  }
  redirect(fetches_, copies);
}

std::vector<NodePtr> Program::nodes() const { return ancestors(fetches_); }

std::unordered_set<const Node*> Program::descendants(FunctionRef<bool(const Node&)> is_source) const {
  std::unordered_set<const Node*> found;
  const auto leads_back = [&](const Tensor& edge) {
    return is_source(*edge.node()) || found.contains(edge.node().get());
  };
  for (const NodePtr& node : nodes()) {
    if (std::ranges::any_of(node->inputs, leads_back) || std::ranges::any_of(node->control_inputs, leads_back)) {
      found.insert(node.get());
    }
  }
  return found;
}

void Program::rewrite(FunctionRef<std::optional<Tensors>(const NodePtr&)> rule) {
  const Graph::Scope building(scratch_);
  const std::vector<NodePtr> order = nodes();
  uses_ = {};
  for (const Tensor& fetch : fetches_) ++uses_[id_of(fetch)];
  for (const NodePtr& node : order) {
    for (const Tensor& edge : node->inputs) ++uses_[id_of(edge)];
    for (const Tensor& edge : node->control_inputs) ++uses_[id_of(edge)];
  }

  Replacements replacements;
  for (const NodePtr& node : order) {
    redirect(*node, replacements);
    const DeviceScope in_its_place(node->device);
    const Tensors results = rule(node).value_or(Tensors{});
    for (int i = 0; i < std::ssize(results); ++i) {
      if (!results[i].defined()) continue;
      replacements[{node.get(), i}] = results[i];
      const int inherited = uses_[{node.get(), i}];
      uses_[id_of(results[i])] += inherited;
    }
  }
  redirect(fetches_, replacements);
}

void Program::replace_fetches(FunctionRef<Tensor(const Tensor&)> rule) {
  const Graph::Scope building(scratch_);
  for (Tensor& fetch : fetches_) fetch = rule(fetch);
}

bool Program::has_one_use(const Tensor& tensor) const {
  const int* uses = uses_.find(id_of(tensor));
  return uses != nullptr && *uses == 1;
}

}  // namespace reckon
