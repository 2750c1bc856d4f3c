// Square matrices of floats, in the last two axes. The loops are plain ones, meant for up to a few hundred rows.
#pragma once

#include "reckon/graph/tensor.h"

namespace reckon {

/// The run throws InvalidArgument if a matrix is singular.
Tensor matrix_inverse(const Tensor& x);
/// Its gradient needs the inverse.
Tensor matrix_determinant(const Tensor& x);

}  // namespace reckon
