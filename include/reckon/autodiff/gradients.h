// Reverse-mode differentiation of a graph. Gradients are ordinary ops in the same graph, so they can be differentiated
// again. An op on the way that has no gradient throws Unimplemented, by name.
#pragma once

#include <vector>

#include "reckon/graph/tensor.h"
#include "reckon/ops/variable.h"

namespace reckon {

/// The gradient of the sum of `y` for each of `xs`; not defined where `y` does not depend on that x.
Tensors gradients(const Tensor& y, const Tensors& xs);

/// A variable's gradient. It is sparse, like TF's IndexedSlices, if the variable was used only by `gather_rows`.
struct Gradient {
  Variable variable;
  Tensor values;  ///< Dense: of the variable's shape. Sparse: one row for each of `ids`.
  Tensor ids;     ///< Defined only if sparse. The rows of a repeated id add up.

  [[nodiscard]] bool is_sparse() const { return ids.defined(); }
  [[nodiscard]] Tensor dense() const;
};

/// The gradients of the sum of `y`, for those of `variables` that it depends on.
std::vector<Gradient> variable_gradients(const Tensor& y, const Variables& variables);

}  // namespace reckon
