#include "reckon/autodiff/gradients.h"

#include "autodiff/backward.h"
#include "autodiff/meeting_scope.h"
#include "ops/keyed/table.h"
#include "ops/sparse.h"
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

Tensor Gradient::dense() const {
  if (!is_sparse()) return values;
  keyed::refuse_if_keyed(variable, "A dense gradient, such as a regularizer's,");
  return sum_by_index(values, ids, variable.shape()[0]);
}

Tensors gradients(const Tensor& y, const Tensors& xs) {
  if (MeetingScope* scope = MeetingScope::current()) return scope->gradients(y, xs);
  return backpropagate(graph_behind(y), y, xs);
}

Gradients variable_gradients(const Tensor& y, const Variables& variables) {
  if (MeetingScope* scope = MeetingScope::current()) return scope->gradients(y, variables);
  return backpropagate(graph_behind(y), y, variables);
}

}  // namespace reckon
