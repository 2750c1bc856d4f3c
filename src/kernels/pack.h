#pragma once

#include "kernels/matrix.h"

namespace reckon::kernels {

/// to = from, or with `transpose` its transpose. The two do not overlap.
void pack(ConstMatrix from, bool transpose, Matrix to);

}  // namespace reckon::kernels
