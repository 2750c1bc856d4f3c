// Reverse-mode differentiation of a graph. Gradients are ordinary ops in the same graph, so they can be differentiated
// again. An op on the way that has no gradient throws Unimplemented, by name. Eager code uses a GradientTape.
#pragma once

#include <vector>

#include "reckon/graph/tensor.h"
#include "reckon/ops/variable.h"

namespace reckon {

/// A variable's gradient. It is sparse, like TF's IndexedSlices, if the variable was used only by `gather_rows`.
struct Gradient {
  Variable variable;
  Tensor values;  ///< Dense: of the variable's shape. Sparse: one row for each of `ids`.
  Tensor ids;     ///< Defined only if sparse. The rows of a repeated id add up.

  [[nodiscard]] bool is_sparse() const { return ids.defined(); }
  [[nodiscard]] Tensor dense() const;
};

using Gradients = std::vector<Gradient>;

/// The gradient of the sum of `y` for each of `xs`; not defined where `y` does not depend on that x. A variable among
/// them stands for all its uses, and its gradient is made dense.
Tensors gradients(const Tensor& y, const Tensors& xs);

/// The gradients of the sum of `y`, for those of `variables` that it depends on.
Gradients variable_gradients(const Tensor& y, const Variables& variables);

}  // namespace reckon
