#include "reckon/runtime/binding.h"

#include <algorithm>
#include <map>

#include "graph/function.h"
#include "graph/graph_state.h"
#include "graph/traversal.h"
#include "ops/sizes.h"
#include "ops/variable_resource.h"
#include "reckon/ops/sizes.h"
#include "runtime/runner.h"

namespace reckon::binding {
namespace {

void expect_count(const Shape& shape, size_t given, size_t each) {
  if (!shape.is_fully_defined() || shape.num_elements() * each != given) {
    fail("The elements given do not make a tensor of shape {}.", shape);
  }
}

bool is_known_shape(const Tensor& tensor) {
  return tensor.node()->is(kShape) && tensor.node()->shape(0).is_fully_defined();
}

bool is_foreseeable(const Node& node) {
  return node.op->effect == Effect::kPure && node.op->name != "PlaceholderWithDefault" && node.control_inputs.empty();
}

}  // namespace

Tensor from_bytes(DType dtype, const Shape& shape, std::span<const std::byte> elements) {
  if (dtype != DType::kBool && !is_number(dtype)) fail("Bytes do not make a tensor of {}.", dtype);
  expect_count(shape, elements.size(), size_of(dtype));
  Value value(dtype, shape);
  std::ranges::copy(elements, value.mutable_bytes().begin());
  return to_tensor(std::move(value));
}

Tensor from_strings(const Shape& shape, std::span<const std::string_view> elements) {
  expect_count(shape, elements.size(), 1);
  Value value(DType::kString, shape);
  for (const std::string_view element : elements) value.append_string(element);
  return to_tensor(std::move(value));
}

std::span<const std::byte> bytes_of(const Tensor& tensor) {
  if (tensor.dtype() != DType::kBool && !is_number(tensor.dtype())) {
    fail("A tensor of {} has no bytes.", tensor.dtype());
  }
  return value_of(tensor).bytes();
}

std::vector<std::string_view> strings_of(const Tensor& tensor) {
  if (tensor.dtype() != DType::kString) fail("This tensor holds {}, not strings.", tensor.dtype());
  const Value& value = value_of(tensor);
  std::vector<std::string_view> strings(value.size());
  for (int64_t i = 0; i < value.size(); ++i) strings[i] = value.string(i);
  return strings;
}

bool is_sole_owner(const Tensor& tensor) { return tensor.node().use_count() == 1 && !value_of(tensor).is_shared(); }

Tensor static_value(const Tensor& tensor) {
  if (tensor.has_value()) return tensor;
  std::map<const Node*, NodePtr> results;
  const auto value_for = [&](const Tensor& x) {
    if (x.has_value()) return x;
    return is_known_shape(x) ? Sizes(x.node()->shape(0)).vector() : Tensor(results.at(x.node().get()), x.index());
  };
  if (is_known_shape(tensor)) return value_for(tensor);

  const auto nodes = ancestors({tensor}, [](const Tensor& x) { return x.has_value() || is_known_shape(x); });
  if (!std::ranges::all_of(nodes, [](const NodePtr& node) { return is_foreseeable(*node); })) return {};
  for (const NodePtr& node : nodes) {
    Node copy = *node;
    std::ranges::transform(node->inputs, copy.inputs.begin(), value_for);
    results[node.get()] = run_now(copy);
  }
  return value_for(tensor);
}

std::string_view op_type(const Tensor& tensor) { return tensor.node()->op->name; }

Tensors op_inputs(const Tensor& tensor) { return tensor.node()->inputs; }

Tensors op_outputs(const Tensor& tensor) { return outputs_of(tensor.node()); }

Tensors operations(const Graph& graph) {
  Tensors firsts;
  for (const auto& [name, node] : graph.state().nodes) firsts.emplace_back(node, 0);
  std::ranges::sort(firsts, {}, [](const Tensor& first) { return first.node()->sequence; });
  return firsts;
}

Tensors recompute(const Tensors& results, const Tensors& from, const Tensors& to) {
  if (from.size() != to.size()) fail("{} tensors cannot take the place of {}.", to.size(), from.size());
  std::map<TensorId, Tensor> copies;
  for (size_t i = 0; i < from.size(); ++i) copies[id_of(from[i])] = to[i];
  const auto copied = [&](Tensors tensors) {
    for (Tensor& tensor : tensors) {
      if (const auto found = copies.find(id_of(tensor)); found != copies.end()) tensor = found->second;
    }
    return tensors;
  };
  const auto is_given = [&](const Tensor& x) {
    return x.has_value() || x.node()->is(kPlaceholder) || copies.contains(id_of(x));
  };
  for (const NodePtr& node : ancestors(results, is_given)) {
    const ControlDependencies after(copied(node->control_inputs));
    const Tensors made = outputs_of(make_node(*node->op, copied(node->inputs), node->attrs, node->resources));
    for (int i = 0; i < std::ssize(made); ++i) copies.try_emplace({node.get(), i}, made[i]);
  }
  return copied(results);
}

bool belongs_to(const Tensor& tensor, const Graph& graph) {
  return tensor.has_value() || tensor.node()->graph_id == graph.state().id;
}

std::shared_ptr<void>& attachment(const Graph& graph) {
  static const auto key = std::make_shared<const char>();
  return graph.state().variables->belongings[key];
}

Graph outermost_graph() {
  const GraphState* graph = &require_graph("get_default_graph");
  while (graph->outer != nullptr) graph = graph->outer;
  return Graph(std::const_pointer_cast<GraphState>(graph->shared_from_this()));
}

std::string name_prefix() { return require_graph("A name scope").name_prefix; }

void set_name_prefix(std::string prefix) { require_graph("A name scope").name_prefix = std::move(prefix); }

Variable make_variable(const Tensor& initial_value, const VariableOptions& options) {
  const Placement top(current_table(), {});
  return Variable(initial_value, options);
}

Variables variables_from(size_t first) {
  Variables later;
  const Resources& all = require_graph("Listing variables").variables->in_order;
  for (size_t i = first; i < all.size(); ++i) later.push_back(as_variable(all[i]));
  return later;
}

Tensor initial_value(const Variable& variable) { return variable.resource()->initial_value(); }

void reinitialize(Session& session, const Variables& variables) {
  for (const Variable& variable : variables) {
    if (initial_value(variable).defined()) session.runner().value(variable) = Value();
  }
  session.runner().initialize(variables);
}

}  // namespace reckon::binding
