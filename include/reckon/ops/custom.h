// Ops whose kernels are the user's own C++. A kernel gets tensors that have values, and ops that it calls run at once.
// It may be called on any thread, and by a parallel `Dataset::map` on several at a time. What it throws reaches the
// caller of the run. Random ops in it follow from the run's seed, as those of the graph do.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "reckon/graph/tensor.h"

namespace reckon {

/// One use of an op, as its gradient rule sees it.
struct OpCall {
  Tensors inputs;
  Tensors outputs;
  Tensors upstream;  ///< The gradient for each output; zeros for one that is not used.
};

struct OpOptions {
  std::string name;
  /// Gives the results' types, and may throw for wrong inputs. Unset: one result, of the first input's type.
  std::function<Types(const Types& inputs)> infer;
  std::function<Tensors(const Tensors& inputs)> kernel;
  /// Builds the gradient for each input from ops; one that is not defined counts as zero.
  /// Unset: differentiating through the op is an error.
  std::function<Tensors(const OpCall&)> gradient;
  /// False promises that the results depend on the inputs alone, so that a call may be skipped, shared or made early.
  bool stateful = false;
};

/// A new op, for eager code and graphs alike.
///   const Op cube({.name = "Cube", .kernel = cube_in_a_loop, .gradient = [](const OpCall& call) {
///                    return Tensors{call.upstream[0] * 3 * square(call.inputs[0])};
///                  }});
///   Tensor y = cube({x})[0];
class Op {
 public:
  explicit Op(OpOptions options);

  /// The run throws InvalidArgument if the kernel's results are not of the types that `infer` gave.
  Tensors operator()(const Tensors& inputs) const;

 private:
  struct Definition;
  std::shared_ptr<const Definition> definition_;
};

/// Calls `fn` once in each run that needs its results, which have the given types: TF's `numpy_function`.
Tensors host_function(std::function<Tensors(const Tensors&)> fn, const Tensors& inputs, const Types& types);
Tensor host_function(std::function<Tensor(const Tensor&)> fn, const Tensor& input, const TensorType& type);

}  // namespace reckon
