// The backward pass that graphs, tapes and control flow share.
#pragma once

#include <optional>
#include <vector>

#include "graph/node.h"
#include "reckon/autodiff/gradients.h"

namespace reckon {

/// One op of the forward pass. In a graph the two are the same node; eagerly `results` is a constant.
struct ForwardStep {
  NodePtr node;
  NodePtr results;
};

/// Each step comes after those that made its inputs.
using ForwardPass = std::vector<ForwardStep>;

/// The nodes of a graph that `outputs` depend on.
ForwardPass forward_pass_of(const Tensors& outputs);

/// The gradient for each of `sources`, given that for each of `outputs`. Either is not defined where it is zero.
Tensors backpropagate(const ForwardPass& pass, const Tensors& outputs, const Tensors& upstream, const Tensors& sources);

/// The gradients of the sum of `y`.
Tensors backpropagate(const ForwardPass& pass, const Tensor& y, const Tensors& sources);
Gradients backpropagate(const ForwardPass& pass, const Tensor& y, const Variables& variables);

/// The gradients of all the places where one variable is read or gathered from.
struct GradientUses {
  Tensors dense, rows, ids;

  std::optional<Gradient> join(const Variable& variable);
};

/// Whether the node reads a variable, whole or by rows.
bool reads_variable(const Node& node);

}  // namespace reckon
