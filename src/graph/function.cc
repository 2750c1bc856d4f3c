#include "graph/function.h"

#include <set>

#include "graph/graph_state.h"
#include "graph/traversal.h"

namespace reckon {

const OpDef kPlaceholder{
    .name = "Placeholder",
    .effect = Effect::kHost,
    .infer = [](const Node& node) { return Types{{node.attrs.get<DType>("dtype"), node.attrs.get<Shape>("shape")}}; },
    .kernel = [](KernelArgs& args) { args.node().reject("it needs a value. Pass one in the feeds of Session::run."); },
};

Tensor make_placeholder(const TensorType& type, std::string_view name) {
  require_graph("placeholder");
  return {make_node(kPlaceholder, {}, {{"dtype", type.dtype}, {"shape", type.shape}}, {}, name), 0};
}

Function Function::trace(const Types& parameter_types, FunctionRef<Nest(const Tensors&)> body) {
  const Graph graph;
  if (const GraphState* outer = current_graph()) {
    graph.state().outer = outer;
    graph.state().variables = current_table().shared_from_this();
    graph.state().name_prefix = outer->name_prefix;
  }
  const Graph::Scope building(graph);

  Function function;
  for (const TensorType& type : parameter_types) function.parameters.push_back(make_placeholder(type, "parameter"));
  function.results = body(function.parameters);

  std::set<TensorId> captured;
  ancestors(function.results.flatten(), [&](const Tensor& tensor) {
    const bool is_outside = !tensor.has_value() && tensor.node()->graph_id != graph.state().id;
    if (is_outside && captured.insert(id_of(tensor)).second) function.captures.push_back(tensor);
    return is_outside;
  });
  return function;
}

}  // namespace reckon
