// Where values come from, and branches and loops.
#include <limits>

#include "ops/variable_resource.h"
#include "runtime/control/body.h"
#include "saved_model/lowering/handles.h"
#include "saved_model/lowering/rule.h"

namespace reckon::tf {
namespace {

// What stands for a result of kVoid, since a function has to return a tensor.
Output token() { return constant(Value::scalar(true)); }

Outputs lower_constants(const Site& n) {
  Outputs values;
  values.reserve(n.node.values.size());
  for (const Value& value : n.node.values) values.push_back(value.has_value() ? constant(value) : token());
  return values;
}

// The results of the node's body `which`. The captures of all its bodies are the node's last inputs.
Outputs call_body(const Site& n, size_t which, Outputs arguments) {
  const std::vector<Body>& bodies = n.node.attrs.object<Bodies>("bodies").all;
  const Body& body = bodies[which];
  auto captures = n.inputs.end();
  for (size_t i = which; i < bodies.size(); ++i) captures -= std::ssize(bodies[i].captures);
  arguments.insert(arguments.end(), captures, captures + std::ssize(body.captures));

  Translator translator(n.handles);
  // A node can wait for another, but not for a parameter.
  for (size_t i = 0; i < arguments.size(); ++i) translator.bind(body.inputs[i], op("Identity", {arguments[i]}));
  const Outputs results = translator.translate(body.results.flatten());
  return results.empty() ? Outputs{token()} : results;
}

Outputs lower_if(const Site& n) {
  return branch(n[0], [&] { return call_body(n, 0, {}); }, [&] { return call_body(n, 1, {}); });
}

Outputs lower_while(const Site& n) {
  Outputs initial(n.inputs.begin(), n.inputs.begin() + std::ssize(n.node.types));
  const auto advance = [&](const Outputs& state) { return call_body(n, 1, state); };
  const int64_t limit = n.integer("maximum_iterations");
  if (limit == std::numeric_limits<int64_t>::max()) {
    return loop(initial, [&](const Outputs& state) { return call_body(n, 0, state)[0]; }, advance);
  }

  // A counter is the last variable. At the limit the condition is not asked, as it might fail there.
  const auto uncounted = [](const Outputs& state) { return Outputs(state.begin(), state.end() - 1); };
  const auto goes_on = [&](const Outputs& state) {
    return branch(
        op("Less", {state.back(), limit}), [&] { return call_body(n, 0, uncounted(state)); },
        [] { return Outputs{constant(Value::scalar(false))}; })[0];
  };
  initial.push_back(longs(0));
  return uncounted(loop(initial, goes_on, [&](const Outputs& state) {
    Outputs next = advance(uncounted(state));
    next.push_back(state.back() + 1);
    return next;
  }));
}

Output lower_read(const Site& n) {
  std::vector<Argument> arguments{n.handles.variable(variable_of(n.node).name())};
  arguments.insert(arguments.end(), n.inputs.begin(), n.inputs.end());
  return op(n.name(), arguments, {{"dtype", n.dtype()}});
}

Output lower_placeholder(const Site& n) {
  return op(n.name(), {n.inputs.begin(), n.inputs.end()}, {{"dtype", n.dtype()}, {"shape", n.node.types[0].shape}});
}

}  // namespace

Rules control_rules() {
  return {
      {"Const", lower_constants},
      {"Placeholder PlaceholderWithDefault", lower_placeholder},
      {"ReadVariableOp ResourceGather", lower_read},
      {"Identity StopGradient", same_op},
      {"NoOp", [](const Site&) { return token(); }},
      {"If", lower_if},
      {"While", lower_while},
  };
}

}  // namespace reckon::tf
