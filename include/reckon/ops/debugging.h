// Ops without a value that check or show tensors. In a graph, one runs only if it is fetched or is among the
// ControlDependencies of what is. Each makes its text of `pieces`, end to end: a scalar as it is, and any other tensor
// as
// "[[1 2]\n [3 4]]".
#pragma once

#include <cstdint>

#include "reckon/graph/tensor.h"

namespace reckon {

/// Throws InvalidArgument with the text, unless all of `condition` is true. For `summarize`, see PrintOptions.
Tensor assert_true(const Tensor& condition, const Tensors& pieces, int64_t summarize = 3);

struct PrintOptions {
  int64_t summarize = 3;   ///< How many entries to show at each end of an axis. Negative: all.
  int64_t first_n = -1;    ///< Print only in so many runs. Negative: in all.
  bool to_stdout = false;  ///< Or else to the standard error.
};
/// Adds no newline.
Tensor print_tensors(const Tensors& pieces, const PrintOptions& options = {});

}  // namespace reckon
