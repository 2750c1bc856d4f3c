// The op While: (the loop variables, the captures of the condition, those of the body).
#include <limits>

#include "graph/variable_table.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/runtime/control_flow.h"
#include "runtime/control/body.h"
#include "runtime/control/nests.h"

namespace reckon {
namespace {

enum Part : size_t { kCondition, kBody, kBackward };

Values input_values(const KernelArgs& args, size_t first, size_t count) {
  Values values(count);
  for (size_t i = 0; i < count; ++i) values[i] = args.input(first + i);
  return values;
}

size_t count_loop_vars(const Attrs& attrs) {
  const Body& body = attrs.object<Bodies>("bodies").all[kBody];
  return body.inputs.size() - body.captures.size();
}

void expect_invariants(const Node& node, const Values& state) {
  const Tensors& parameters = node.attrs.object<Bodies>("bodies").all[kBody].inputs;
  for (size_t i = 0; i < state.size(); ++i) {
    if (state[i].shape().is_compatible_with(parameters[i].shape())) continue;
    node.reject("loop variable {} has come to have shape {}, and must keep {}. Set shape_invariants.", i,
                state[i].shape(), parameters[i].shape());
  }
}

// Runs the loop and returns the last loop variables. `before_iteration` sees all the others.
Values iterate(KernelArgs& args, FunctionRef<void(const Values&)> before_iteration) {
  BodyRunner& runner = BodyRunner::of(args);
  Values state = input_values(args, 0, count_loop_vars(args.attrs())), next, verdict;
  expect_invariants(args.node(), state);
  for (int64_t i = 0; i < args.attrs().get<int64_t>("maximum_iterations"); ++i) {
    runner.run(kCondition, state, verdict, ~i);  // With other random numbers than the body.
    if (!is_true(verdict[0], "while_loop")) break;
    before_iteration(state);
    runner.run(kBody, state, next, i);
    std::swap(state, next);
    expect_invariants(args.node(), state);
  }
  return state;
}

// (The loop variables, the gradients so far, the captures.) The third body takes an iteration's loop variables and the
// gradients after it, and gives the gradients before it.
const ControlOp kWhileGrad({
    .name = "WhileGrad",
    .kernel =
        [](KernelArgs& args) {
          std::vector<Values> history;
          iterate(args, [&](const Values& state) { history.push_back(state); });
          Values gradients = input_values(args, count_loop_vars(args.attrs()), args.node().types.size());
          for (; !history.empty(); history.pop_back()) {
            history.back().insert(history.back().end(), gradients.begin(), gradients.end());
            BodyRunner::of(args).run(kBackward, history.back(), gradients, history.size() - 1);
          }
          BodyRunner::of(args).give(gradients);
        },
});

Tensors differentiate_loop(const GradArgs& args) {
  const Node& node = args.node();
  if (!node.resources.empty() || node.op->effect == Effect::kHost) {
    fail<Unimplemented>(
        "The gradient of {} would run it again, and it changes a variable, reads input or calls a host function. Move "
        "that outside the loop.",
        quote(node.name));
  }
  Bodies bodies = args.attrs().object<Bodies>("bodies");
  const Body body = bodies.all[kBody];
  const auto count = static_cast<int64_t>(count_loop_vars(args.attrs()));
  const Tensors initial(node.inputs.begin(), node.inputs.begin() + count);
  const Tensors captures(node.inputs.end() - std::ssize(body.captures), node.inputs.end());

  // Those of the loop variables, which each iteration replaces, and then those of the captures, which add up.
  Tensors gradients = float_upstream(args);
  const int64_t carried = std::ssize(gradients);
  for (const Tensor& capture : only_floats(captures)) gradients.push_back(zeros_like(capture));
  bodies.results = types_of(only_floats(body.inputs));

  std::vector<bool> needed = needed_among(args, node.inputs.size() - captures.size(), captures.size());
  needed.insert(needed.begin(), count, true);
  Types parameters = node.types;
  parameters.insert(parameters.end(), bodies.results.begin(), bodies.results.end());
  const Function backward = trace_body(parameters, [&](const Tensors& given) {
    const auto after = given.begin() + count;
    Tensors before = body.pull_back(joined({given.begin(), after}, captures), needed, {after, after + carried});
    for (int64_t i = carried; i < std::ssize(before); ++i) before[i] = before[i] + after[i];
    return Nest::tuple({before.begin(), before.end()});
  });
  bodies.all.push_back(Body::enclose(backward, {}));
  const auto first_capture = node.inputs.begin() + count, first_of_body = node.inputs.end() - std::ssize(captures);
  bodies.all[kCondition].captures = {first_capture, first_of_body};
  bodies.all[kBody].captures = captures;

  const Tensors found = kWhileGrad.make(joined(initial, gradients), std::move(bodies), args.attrs());
  const Tensors for_condition(first_of_body - first_capture);
  return joined(joined(spread_over_floats(found, initial), for_condition),
                spread_over_floats({found.begin() + carried, found.end()}, captures));
}

Types invariant_types(const Tensors& initial, const std::vector<Shape>& invariants) {
  if (initial.empty()) fail("while_loop needs at least one loop variable.");
  Types types = types_of(initial);
  if (invariants.empty()) return types;
  if (invariants.size() != types.size()) {
    fail("while_loop has {} loop variables and {} shape_invariants.", types.size(), invariants.size());
  }
  for (size_t i = 0; i < types.size(); ++i) {
    if (!invariants[i].is_compatible_with(types[i].shape)) {
      fail("while_loop: loop variable {} starts with shape {}, and its invariant is {}.", i, types[i].shape,
           invariants[i]);
    }
    types[i].shape = invariants[i];
  }
  return types;
}

// The body's result, with literals in their variables' dtypes.
Nest checked_next(const Nest& given, const Nest& next, const Types& types) {
  Tensors tensors = next.flatten();
  bool agrees = have_same_structure(given, next);
  for (size_t i = 0; agrees && i < tensors.size(); ++i) {
    tensors[i] = adapt_literal(tensors[i], types[i].dtype);
    agrees = tensors[i].dtype() == types[i].dtype && tensors[i].shape().is_compatible_with(types[i].shape);
  }
  if (agrees) return next.with_tensors(tensors);
  fail(
      "while_loop: the body is given {} and returns {}. They must agree; for a shape that changes, set "
      "shape_invariants.",
      describe(given), describe(next));
}

}  // namespace

const ControlOp kWhile({
    .name = "While",
    .kernel = [](KernelArgs& args) { BodyRunner::of(args).give(iterate(args, [](const Values&) {})); },
    .gradient = differentiate_loop,
});

Nest while_loop(const std::function<Tensor(const Nest&)>& condition, const std::function<Nest(const Nest&)>& body,
                const Nest& loop_vars, const WhileOptions& options) {
  const Types types = invariant_types(loop_vars.flatten(), options.shape_invariants);
  const int64_t limit = options.maximum_iterations.value_or(std::numeric_limits<int64_t>::max());
  if (limit < 0) fail("maximum_iterations is {}; it cannot be negative.", limit);
  const auto advance = [&](const Nest& state) { return checked_next(state, body(state), types); };
  if (executing_eagerly()) {
    // Each iteration finds the variables of the first, as in a graph, where the body is built once.
    VariableTable& table = current_table();
    const std::set<std::string> scopes_before = table.recent_scopes;
    const Placement in_loop(table, table.place);
    Nest state = loop_vars;
    for (int64_t i = 0; i < limit; ++i) {
      std::set<std::string> scopes_so_far = std::exchange(table.recent_scopes, scopes_before);
      const bool goes_on = is_true(value_of(condition(state)), "while_loop");
      if (goes_on) state = advance(state);
      table.recent_scopes.merge(scopes_so_far);
      table.place.may_reuse = true;
      if (!goes_on) break;
    }
    return state;
  }

  const NameScope scope(new_control_scope("while"));
  const auto decide = [&](const Tensors& state) {
    const Tensor verdict = condition(loop_vars.with_tensors(state));
    expect_predicate(verdict.type(), "while_loop");
    return Nest(verdict);
  };
  const std::vector parts{trace_body(types, decide), trace_body(types, [&](const Tensors& state) {
                            return advance(loop_vars.with_tensors(state));
                          })};
  const Resources written = written_by(parts);
  Bodies bodies({Body::enclose(parts[kCondition], written), Body::enclose(parts[kBody], written)},
                random_tag_of_scope());
  bodies.results = types;
  return loop_vars.with_tensors(kWhile.make(loop_vars.flatten(), std::move(bodies), {{"maximum_iterations", limit}}));
}

}  // namespace reckon
