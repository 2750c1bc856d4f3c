#include "reckon/autodiff/gradients.h"

#include "autodiff/backward.h"
#include "ops/sparse.h"
#include "ops/variable_resource.h"
#include "reckon/graph/graph.h"

namespace reckon {
namespace {

ForwardPass graph_behind(const Tensor& y) {
  if (executing_eagerly()) {
    fail<FailedPrecondition>(
        "Finding gradients needs a graph. Eagerly, compute the loss under a GradientTape and ask that.");
  }
  return forward_pass_of({y});
}

}  // namespace

Tensor Gradient::dense() const { return is_sparse() ? sum_by_index(values, ids, variable.shape()[0]) : values; }

Tensors gradients(const Tensor& y, const Tensors& xs) {
  const ForwardPass pass = graph_behind(y);
  Tensors result = backpropagate(pass, y, xs);
  // A Variable becomes a Tensor by a new read, which `y` knows nothing of.
  Variables variables;
  std::vector<size_t> places;
  for (size_t i = 0; i < xs.size(); ++i) {
    if (result[i].defined() || !xs[i].node()->is(kReadVariable)) continue;
    variables.push_back(as_variable(xs[i].node()->resources[0]));
    places.push_back(i);
  }
  if (variables.empty()) return result;
  for (const Gradient& gradient : backpropagate(pass, y, variables)) {
    for (size_t i = 0; i < variables.size(); ++i) {
      if (variables[i].resource() == gradient.variable.resource()) result[places[i]] = gradient.dense();
    }
  }
  return result;
}

Gradients variable_gradients(const Tensor& y, const Variables& variables) {
  return backpropagate(graph_behind(y), y, variables);
}

}  // namespace reckon
