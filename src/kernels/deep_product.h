#pragma once

#include "kernels/matrix.h"

namespace reckon::kernels {

/// Whether aᵀ · b sums so many rows, as a weight's gradient does over all the words of a batch, that packing the whole
/// of `b` first would cost much of the time.
bool is_deep_product(ConstMatrix a, ConstMatrix b);

/// out = aᵀ · b. Spreads over the pool, and the result does not depend on the number of threads.
void multiply_deep(ConstMatrix a, ConstMatrix b, Matrix out);

}  // namespace reckon::kernels
