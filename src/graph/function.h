#pragma once

#include "base/function_ref.h"
#include "graph/op.h"
#include "reckon/graph/nest.h"

namespace reckon {

/// A tensor that has no value until one is fed: a placeholder, or the parameter of a Function.
extern const OpDef kPlaceholder;
Tensor make_placeholder(const TensorType& type, std::string_view name = "");

/// A subgraph that runs on its own: compute `results` with `parameters` and `captures` fed.
struct Function {
  Tensors parameters;
  /// Tensors of the graph around it that the results depend on. Constants are not among them.
  Tensors captures;
  Nest results;

  /// Calls `body` once, in a graph of its own, with placeholders of these types.
  static Function trace(const Types& parameter_types, FunctionRef<Nest(const Tensors&)> body);
};

}  // namespace reckon
