// About half of what a ReLU gives is 0, and so is half of its gradient. A product can skip those terms, once they have
// been listed, and no sum changes.
#pragma once

#include <cstdint>

#include "kernels/matrix.h"

namespace reckon::kernels {

/// The elements of a matrix that are not 0, row after row.
struct Nonzeros {
  int32_t* ends = nullptr;  ///< Of each row's entries.
  int32_t* columns = nullptr;
  float* values = nullptr;
};

/// `to` has room for all the elements, and one more vector. With `keep_zeros` it gets them all.
void list_nonzeros(ConstMatrix from, bool keep_zeros, Nonzeros to);

/// The share of elements that are not 0, as a few rows suggest.
float estimate_density(ConstMatrix matrix);

/// Whether 0 times each element is 0.
bool is_finite(ConstMatrix matrix);

}  // namespace reckon::kernels
