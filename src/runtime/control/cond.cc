// The op If: (predicate, the captures of the true branch, those of the false one).
#include "reckon/graph/graph.h"
#include "reckon/ops/array.h"
#include "reckon/runtime/control_flow.h"
#include "runtime/control/body.h"
#include "runtime/control/nests.h"

namespace reckon {
namespace {

void run_branch(KernelArgs& args) {
  Values results;
  BodyRunner& runner = BodyRunner::of(args);
  runner.run(is_true(args.input(0), "cond") ? 0 : 1, {}, results);
  runner.give(results);
}

// What is known of a shape that is either `a` or `b`.
Shape either(const Shape& a, const Shape& b) {
  if (!a.has_rank() || a.rank() != b.rank()) return Shape::unknown_rank();
  Shape shape;
  for (int axis = 0; axis < a.rank(); ++axis) shape.push_back(a[axis] == b[axis] ? a[axis] : Shape::kUnknown);
  return shape;
}

Nest make_if(const Tensor& predicate, const std::vector<Function>& branches, uint64_t random_tag) {
  const auto enclose = [](const Function& branch) { return Body::enclose(branch, written_by({branch})); };
  Bodies bodies({enclose(branches[0]), enclose(branches[1])}, random_tag);
  Nest &yes = bodies.all[0].results, &no = bodies.all[1].results;
  const auto refuse = [&] {
    fail("cond: the branches must agree, and they give {} and {}.", describe(yes), describe(no));
  };
  if (!have_same_structure(yes, no)) refuse();
  Tensors first = yes.flatten(), second = no.flatten();
  for (size_t i = 0; i < first.size(); ++i) {
    second[i] = adapt_literal(second[i], first[i].dtype());
    first[i] = adapt_literal(first[i], second[i].dtype());
    if (first[i].dtype() != second[i].dtype()) refuse();
    bodies.results.push_back({first[i].dtype(), either(first[i].shape(), second[i].shape())});
  }
  const Nest structure = yes = yes.with_tensors(first);
  no = no.with_tensors(second);
  const Tensors outputs = kIf.make({predicate}, std::move(bodies));
  return first.empty() ? Nest(outputs[0]) : structure.with_tensors(outputs);
}

// Another If, whose branches give the gradients for the captures of both.
Tensors differentiate_branches(const GradArgs& args) {
  const auto& forward = args.attrs().object<Bodies>("bodies");
  const Tensors upstream = float_upstream(args), &inputs = args.node().inputs;
  const auto middle = inputs.begin() + 1 + std::ssize(forward.all[0].captures);
  const std::array captures{Tensors(inputs.begin() + 1, middle), Tensors(middle, inputs.end())};

  std::vector<Function> branches;
  for (const size_t taken : {0, 1}) {
    branches.push_back(trace_body({}, [&](const Tensors&) {
      const auto needed = needed_among(args, 1 + taken * captures[0].size(), captures.at(taken).size());
      std::vector<Nest> gradients;
      for (const size_t branch : {0, 1}) {
        Tensors part = branch == taken ? forward.all[taken].pull_back(captures.at(taken), needed, upstream)
                                       : only_floats(captures.at(branch));
        for (const Tensor& tensor : part) gradients.emplace_back(branch == taken ? tensor : zeros_like(tensor));
      }
      return Nest::tuple(std::move(gradients));
    }));
  }
  return spread_over_floats(make_if(inputs[0], branches, forward.random_tag).flatten(), inputs);
}

}  // namespace

const ControlOp kIf({.name = "If", .kernel = run_branch, .gradient = differentiate_branches});

Nest cond(const Tensor& pred, const std::function<Nest()>& true_fn, const std::function<Nest()>& false_fn) {
  expect_predicate(pred.type(), "cond");
  if (executing_eagerly()) return is_true(value_of(pred), "cond") ? true_fn() : false_fn();
  const NameScope scope(new_control_scope("cond"));
  const auto trace = [](std::string_view name, const std::function<Nest()>& fn) {
    const NameScope branch(name);
    return trace_body({}, [&](const Tensors&) { return fn(); });
  };
  return make_if(pred, {trace("then", true_fn), trace("else", false_fn)}, random_tag_of_scope());
}

}  // namespace reckon
