// Branches and loops. Eagerly they are plain C++. In a graph each function is called once, to build its ops, which may
// use any tensor or variable from outside. Every assignment that a function builds happens whenever that function runs.
// In a graph, a variable's gradient through one is dense: look up the rows of a large table outside.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "reckon/graph/nest.h"

namespace reckon {

/// The result of `true_fn` or of `false_fn`, of which only one runs. They must agree in structure and dtypes; if
/// both return nothing, a graph gets an op to run.
/// The gradient runs the chosen one again, with the same random numbers.
Nest cond(const Tensor& pred, const std::function<Nest()>& true_fn, const std::function<Nest()>& false_fn);

struct WhileOptions {
  /// For each tensor of `loop_vars`, flattened, a shape that it has in every iteration. Empty: the shapes that they
  /// start with. Leave a size unknown for one that grows.
  std::vector<Shape> shape_invariants;
  std::optional<int64_t> maximum_iterations = std::nullopt;
};

/// Replaces `loop_vars` by `body(loop_vars)` for as long as `condition(loop_vars)` is true, and returns the last ones.
/// The gradient runs the loop again and keeps each iteration's `loop_vars`. In a graph it cannot be differentiated a
/// second time, and is refused if the loop assigns to a variable or calls a host function.
///   Nest result = while_loop([](const Nest& v) { return less(v.at(0), 10); },
///                            [](const Nest& v) { return Nest::tuple({v.at(0) + 1, v.at(1) * 2}); },
///                            Nest::tuple({0, 1.0}));
Nest while_loop(const std::function<Tensor(const Nest&)>& condition, const std::function<Nest(const Nest&)>& body,
                const Nest& loop_vars, const WhileOptions& options = {});

}  // namespace reckon
