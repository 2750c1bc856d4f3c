#include "reckon/runtime/session.h"

#include "graph/graph_state.h"
#include "runtime/runner.h"

namespace reckon {

Session::Session(const Graph& graph, const SessionOptions& options)
    : graph_(graph), runner_(std::make_shared<Runner>(options)) {}

void Session::initialize_variables() {
  const Graph::Scope scope(graph_);
  runner_->initialize(all_variables());
}

Nest Session::run(const Nest& fetches, const Feeds& feeds) {
  Tensors fed;
  Values values;
  for (const auto& [tensor, given] : feeds) {
    const Value value = value_of(adapt_literal(given, tensor.dtype()));
    if (value.dtype() != tensor.dtype() || !value.shape().is_compatible_with(tensor.shape())) {
      fail("{} is {} {}, and was fed {} {}.", quote(tensor.name()), tensor.dtype(), tensor.shape(), value.dtype(),
           value.shape());
    }
    fed.push_back(tensor);
    values.push_back(value);
  }
  const Tensors wanted = fetches.flatten();
  for (const Tensor& fetch : wanted) {
    if (!fetch.has_value() && fetch.node()->graph_id != graph_.state().id) {
      fail("{} is not in this session's graph.", quote(fetch.name()));
    }
  }

  Values results;
  runner_->plan(wanted, fed).run(values, results, runner_->next_run_number());
  return fetches.with_tensors(to_tensors(results));
}

}  // namespace reckon
