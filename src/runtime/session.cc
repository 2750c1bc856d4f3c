#include "reckon/runtime/session.h"

#include <algorithm>

#include "graph/graph_state.h"
#include "graph/traversal.h"
#include "ops/variable_resource.h"
#include "runtime/runner.h"

namespace reckon {
namespace {

// Under a Graph::Scope even `zeros(...)` is a node, so a value may have to be computed first.
Value value_for(const std::string& name, const TensorType& type, const Tensor& given) {
  Value value = evaluate_constant(adapt_literal(given, type.dtype), "The value for " + quote(name));
  if (value.dtype() != type.dtype || !value.shape().is_compatible_with(type.shape)) {
    fail("{} is {} {}, and was fed {} {}.", quote(name), type.dtype, type.shape, value.dtype(), value.shape());
  }
  return value;
}

void expect_in_graph(const Variable& variable, const Graph& graph) {
  const auto& own = graph.state().variables->by_name;
  const auto found = own.find(variable.name());
  if (!variable.resource()->eager_state() && (found == own.end() || found->second != variable.resource())) {
    fail("The variable {} is not in this session's graph.", quote(variable.name()));
  }
}

}  // namespace

Session::Session(const Graph& graph, const SessionOptions& options)
    : graph_(graph), runner_(std::make_shared<Runner>(options)) {}

void Session::initialize_variables() { runner_->initialize(variables_in(*graph_.state().variables)); }

void Session::reset_local_variables() {
  for (const Variable& variable : variables_in(*graph_.state().variables)) {
    if (variable.role() != VariableRole::kLocal) continue;
    runner_->value(variable) = Value();
    runner_->initialize({variable});
  }
}

Tensor Session::get_value(const Variable& variable) const {
  expect_in_graph(variable, graph_);
  if (VariableHome* home = runner_->home_of(variable)) return to_tensor(home->get(variable));
  const Value& value = runner_->value(variable);
  if (!value.has_value()) refuse_uninitialized(variable.name());
  return to_tensor(value);
}

void Session::set_value(const Variable& variable, const Tensor& value) {
  expect_in_graph(variable, graph_);
  Value checked = value_for(variable.name(), variable.resource()->type(), value);
  if (VariableHome* home = runner_->home_of(variable)) return home->set(variable, checked);
  runner_->value(variable) = std::move(checked);
}

Nest Session::run(const Nest& fetches, const Feeds& feeds) {
  Tensors pending;
  append_pending(fetches, pending);
  Values fed, results;
  const timing::Scope recording(runner_->recorder(), timing::Scope::kRunsSteps);
  Plan& plan = prepare_run(*this, pending, feeds, fed);
  const timing::Span span(kRunningStep);
  plan.run(fed, results, runner_->next_run_number());
  std::span<const Value> rest = results;
  return take_results(fetches, rest);
}

Plan& prepare_run(const Session& session, const Tensors& fetches, const Feeds& feeds, Values& values) {
  const uint64_t graph_id = session.graph().state().id;
  Tensors fed;
  for (const auto& [tensor, given] : feeds) {
    if (tensor.node()->graph_id != graph_id) {
      fail("{} cannot be fed: it is {}.", quote(tensor.name()),
           tensor.has_value() ? "a constant. Use placeholder_with_default(), or for a name get_tensor_by_name()"
                              : "not in this session's graph");
    }
    if (tensor.node()->is(kReadVariable) && std::ranges::count(ancestors(fetches), tensor.node()) == 0) {
      fail("The variable {} cannot be fed. Use Session::set_value().", quote(variable_of(*tensor.node()).name()));
    }
    fed.push_back(tensor);
    values.push_back(value_for(tensor.name(), tensor.type(), given));
  }
  for (const Tensor& fetch : fetches) {
    if (!fetch.has_value() && fetch.node()->graph_id != graph_id) {
      fail("{} is not in this session's graph.", quote(fetch.name()));
    }
  }
  return session.runner().plan(fetches, fed);
}

}  // namespace reckon
