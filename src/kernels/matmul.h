#pragma once

#include "kernels/matrix.h"

namespace reckon::kernels {

/// out = op(a) · op(b), with what follows a dense layer's product, forward or backward, done before the store.
struct Product {
  ConstMatrix a;
  ConstMatrix b;
  bool transpose_a = false;
  bool transpose_b = false;
  const float* bias = nullptr;  ///< Added to each row.
  bool relu = false;            ///< After the bias. NaN stays NaN.
  ConstMatrix mask;             ///< If given, of out's shape: out is 0 wherever mask is not positive.
};

/// Spreads a large product over the pool. The result does not depend on the number of threads.
/// `out` overlaps none of the operands, the mask included.
void matmul(const Product& product, Matrix out);

/// out[j] = Σᵢ matrix[i][j]: the gradient of a bias.
void sum_rows(ConstMatrix matrix, float* out);

}  // namespace reckon::kernels
