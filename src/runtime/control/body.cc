#include "runtime/control/body.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "autodiff/backward.h"
#include "base/fingerprint.h"
#include "graph/graph_state.h"
#include "graph/traversal.h"
#include "ops/keyed/ops.h"
#include "ops/variable_resource.h"
#include "reckon/ops/array.h"
#include "runtime/control/nests.h"

namespace reckon {
namespace {

using Copies = std::map<TensorId, Tensor>;

// Drops those of `nodes`, which are in order, that `roots` only wait for.
void keep_those_with_data_for(const Tensors& roots, std::vector<NodePtr>& nodes) {
  std::set<const Node*> used;
  for (const Tensor& root : roots) used.insert(root.node().get());
  for (const NodePtr& node : std::views::reverse(nodes)) {
    if (!used.contains(node.get())) continue;
    for (const Tensor& input : node->inputs) used.insert(input.node().get());
  }
  std::erase_if(nodes, [&](const NodePtr& node) { return !used.contains(node.get()); });
}

enum class Edges : uint8_t { kAll, kDataOnly };

// Builds `roots` again in the current graph, from the tensors in `copies` on. `special` may stand in for a node.
Tensors copy_nodes(const Tensors& roots, Copies copies, Edges edges,
                   FunctionRef<Tensor(const Node&, const Tensors&)> special) {
  const auto mapped = [&](Tensors tensors) {
    for (Tensor& tensor : tensors) {
      if (const auto found = copies.find(id_of(tensor)); found != copies.end()) tensor = found->second;
    }
    return tensors;
  };
  std::vector<NodePtr> nodes =
      ancestors(roots, [&](const Tensor& tensor) { return tensor.has_value() || copies.contains(id_of(tensor)); });
  std::ranges::sort(nodes, {}, &Node::sequence);  // Writes keep their order.
  if (edges == Edges::kDataOnly) keep_those_with_data_for(roots, nodes);
  const std::string prefix = std::exchange(current_graph()->name_prefix, "");
  for (const NodePtr& node : nodes) {
    const ControlDependencies after(edges == Edges::kAll ? mapped(node->control_inputs) : Tensors());
    const Tensors inputs = mapped(node->inputs);
    const Tensor stand_in = special(*node, inputs);
    const Tensors outputs = stand_in.defined()
                                ? Tensors{stand_in}
                                : outputs_of(make_node(*node->op, inputs, node->attrs, node->resources, node->name));
    for (int i = 0; i < std::ssize(outputs); ++i) copies[{node.get(), i}] = outputs[i];
  }
  current_graph()->name_prefix = prefix;
  return mapped(roots);
}

Copies pair_up(const Tensors& from, const Tensors& to) {
  Copies copies;
  for (size_t i = 0; i < from.size(); ++i) copies[id_of(from[i])] = to[i];
  return copies;
}

std::vector<NodePtr> own_nodes(const Function& function) {
  const std::vector<TensorId> outside = ids_of(joined(function.parameters, function.captures));
  return ancestors(function.results.flatten(), [&](const Tensor& tensor) {
    return tensor.has_value() || std::ranges::count(outside, id_of(tensor)) > 0;
  });
}

// The function's captures, and the constants in it that someone might want a gradient for.
Tensors taken_from_outside(const Function& function) {
  Tensors used = function.results.flatten(), taken = function.captures;
  std::erase_if(used, is_literal);  // They may yet take another dtype.
  for (const NodePtr& node : own_nodes(function)) used = joined(std::move(used), node->inputs);
  std::set<TensorId> seen;
  for (const Tensor& tensor : only_floats(std::move(used))) {
    if (tensor.has_value() && seen.insert(id_of(tensor)).second) taken.push_back(tensor);
  }
  return taken;
}

Tensors captures_behind(const Tensor& tensor, const Function& function) {
  const std::vector<TensorId> captures = ids_of(function.captures);
  Tensors found;
  ancestors({tensor}, [&](const Tensor& edge) {
    const bool is_capture = std::ranges::count(captures, id_of(edge)) > 0;
    if (is_capture) found.push_back(edge);
    return is_capture;
  });
  return found;
}

void add_once(Resources& all, const Resources& more) {
  for (const auto& resource : more) {
    if (std::ranges::count(all, resource) == 0) all.push_back(resource);
  }
}

int strength(Effect effect) {
  constexpr std::array kOrder{Effect::kPure, Effect::kRandom, Effect::kReads, Effect::kHost, Effect::kWrites};
  return static_cast<int>(std::ranges::find(kOrder, effect) - kOrder.begin());
}

}  // namespace

Function trace_body(const Types& parameters, FunctionRef<Nest(const Tensors&)> fn) {
  return Function::trace(parameters, [&](const Tensors& arguments) {
    const Nest results = fn(arguments);
    const GraphState& graph = *current_graph();
    for (const auto& [name, tensors] : graph.collections) {
      if (name == kUpdateOps) continue;
      fail("A branch or loop cannot add {} to the collection {}. Return the tensor, and add it outside.",
           quote(tensors[0].name()), quote(name));
    }
    std::vector<Nest> assignments;
    for (const auto& [name, node] : graph.nodes) {
      if (node->op->effect == Effect::kWrites) assignments.emplace_back(Tensor(node, 0));
    }
    return Nest::tuple({results, Nest::tuple(std::move(assignments))});
  });
}

std::string new_control_scope(std::string_view kind) {
  GraphState& graph = *current_graph();
  return graph.resource_names.claim(graph.name_prefix + std::string(kind)).substr(graph.name_prefix.size());
}

uint64_t random_tag_of_scope() { return fingerprint64(current_graph()->name_prefix); }

Resources written_by(const std::vector<Function>& functions) {
  Resources written;
  for (const Function& function : functions) {
    for (const NodePtr& node : own_nodes(function)) {
      if (node->op->effect == Effect::kWrites) add_once(written, node->resources);
    }
  }
  return written;
}

Body Body::enclose(const Function& function, const Resources& written) {
  Body body{.captures = taken_from_outside(function)};
  const Tensors given = joined(function.parameters, body.captures);
  std::map<std::pair<const Resource*, std::vector<TensorId>>, size_t> hoisted;
  std::map<const Node*, size_t> place_of;
  for (const NodePtr& node : own_nodes(function)) {
    if (!reads_variable(*node) || std::ranges::count(written, node->resources[0]) > 0) continue;
    if (node->is(keyed::kGather)) {
      fail<Unimplemented>("A branch or loop cannot look up the keyed table {}. Look it up outside, and use the result.",
                          quote(node->resources[0]->name()));
    }
    const Tensors predecessors = captures_behind({node, 0}, function);
    const ControlDependencies after(predecessors);
    const auto [entry, is_new] = hoisted.try_emplace({node->resources[0].get(), ids_of(predecessors)},
                                                     function.parameters.size() + body.captures.size());
    if (is_new) body.captures.push_back(as_variable(node->resources[0]).read());
    place_of[node.get()] = entry->second;
  }

  const Graph graph;
  const Graph::Scope building(graph);
  for (const Tensor& input : joined(function.parameters, body.captures)) {
    body.inputs.push_back(make_placeholder(input.type()));
  }
  const auto read_outside = [&](const Node& node, const Tensors& inputs) {
    if (!place_of.contains(&node)) return Tensor();
    const Tensor& whole = body.inputs[place_of[&node]];
    return inputs.empty() ? whole : gather(whole, inputs[0]);
  };
  const Nest copy = function.results.with_tensors(
      copy_nodes(function.results.flatten(), pair_up(given, body.inputs), Edges::kAll, read_outside));
  body.results = copy.at(0);
  body.assignments = copy.at(1).flatten();
  return body;
}

std::vector<NodePtr> Body::nodes() const {
  const std::vector<TensorId> given = ids_of(inputs);
  return ancestors(joined(results.flatten(), assignments),
                   [&](const Tensor& tensor) { return std::ranges::count(given, id_of(tensor)) > 0; });
}

Tensors Body::pull_back(const Tensors& arguments, const std::vector<bool>& needed, const Tensors& upstream) const {
  const auto refuse_effects = [](const Node& node, const Tensors&) {
    if (strength(node.op->effect) >= strength(Effect::kReads)) {
      fail<Unimplemented>(
          "The gradient of a branch or loop runs it again, which would not give the same result: {} {}. Move that "
          "outside.",
          quote(node.name),
          node.op->effect == Effect::kHost ? "reads input or calls a host function"
                                           : "uses a variable that is changed there");
    }
    return Tensor();
  };
  // Each argument gets a node of its own, in case two are the same tensor or one depends on another.
  Tensors distinct = arguments;
  for (Tensor& argument : distinct) argument = is_floating(argument.dtype()) ? identity(argument) : argument;
  // What the results only wait for, such as the update of a moving average, has run already.
  const Tensors outputs =
      copy_nodes(only_floats(results.flatten()), pair_up(inputs, distinct), Edges::kDataOnly, refuse_effects);
  Tensors sources;
  for (size_t i = 0; i < distinct.size(); ++i) {
    if (needed[i]) sources.push_back(distinct[i]);
  }
  const Tensors found = backpropagate(forward_pass_of(outputs), outputs, upstream, sources);
  Tensors gradients;
  auto next = found.begin();
  for (size_t i = 0; i < distinct.size(); ++i) {
    const Tensor gradient = needed[i] ? *next++ : Tensor();
    if (is_floating(distinct[i].dtype())) gradients.push_back(gradient.defined() ? gradient : zeros_like(distinct[i]));
  }
  return gradients;
}

ControlOp::ControlOp(const OpDef& def) {
  for (size_t i = 0; i < defs_.size(); ++i) {
    defs_.at(i) = def;
    defs_.at(i).effect = static_cast<Effect>(i);
    defs_.at(i).infer = [](const Node& node) { return node.attrs.object<Bodies>("bodies").results; };
  }
}

Tensors ControlOp::make(Tensors leading, Bodies bodies, Attrs attrs) const {
  Effect effect = Effect::kPure;
  Resources resources;
  for (const Body& body : bodies.all) {
    leading = joined(std::move(leading), body.captures);
    for (const NodePtr& node : body.nodes()) {
      effect = std::ranges::max(effect, node->op->effect, {}, strength);
      add_once(resources, node->resources);
    }
  }
  if (bodies.results.empty()) bodies.results.emplace_back();
  attrs.set("bodies", std::make_shared<Bodies>(std::move(bodies)));
  return outputs_of(
      make_node(defs_.at(static_cast<size_t>(effect)), std::move(leading), std::move(attrs), std::move(resources)));
}

BodyRunner& BodyRunner::of(KernelArgs& args) {
  auto& runner = args.scratch<std::shared_ptr<BodyRunner>>();
  if (!runner) runner = std::make_shared<BodyRunner>(args);
  return *runner;
}

BodyRunner::BodyRunner(KernelArgs& args)
    : args_(args), bodies_(args.attrs().object<Bodies>("bodies")), store_(args.seed().session) {
  const Resources& resources = args.node().resources;
  for (size_t i = 0; i < resources.size(); ++i) store_.borrow(resources[i], args.resource<ResourceState>(i));
  size_t next = args.num_inputs();
  for (const Body& body : bodies_.all) next -= body.captures.size();
  for (const Body& body : bodies_.all) {
    plans_.emplace_back(Program(joined(body.results.flatten(), body.assignments), body.inputs), store_);
    first_capture_.push_back(std::exchange(next, next + body.captures.size()));
  }
}

void BodyRunner::run(size_t body, const Values& parameters, Values& results, uint64_t iteration) {
  Values feeds = parameters;
  const Body& traced = bodies_.all[body];
  for (size_t i = 0; i < traced.captures.size(); ++i) feeds.push_back(args_.input(first_capture_[body] + i));
  for (size_t i = 0; i < feeds.size(); ++i) expect_type(feeds[i], traced.inputs[i].type());
  plans_[body].run(feeds, results, RandomStream(args_.seed().run).fork(bodies_.random_tag).bits(iteration));
  results.resize(results.size() - traced.assignments.size());
}

void BodyRunner::give(const Values& results) {
  for (size_t i = 0; i < results.size(); ++i) expect_type(args_.forward(i, results[i]), args_.node().types[i]);
}

// Kernels and passes rely on static types, and those at a body's edges are only what its maker says.
void BodyRunner::expect_type(const Value& value, const TensorType& type) const {
  if (value.dtype() == type.dtype && value.shape().is_compatible_with(type.shape)) return;
  args_.node().reject("a value of {} {} stands for one of {} {}.", value.dtype(), value.shape(), type.dtype,
                      type.shape);
}

}  // namespace reckon
