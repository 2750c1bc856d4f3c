#pragma once

#include "reckon/graph/tensor.h"
#include "reckon/ops/sizes.h"

namespace reckon {

/// Floats in [0, 1) that depend on nothing but `seed`, a vector of two integers. They are not TF's numbers.
Tensor stateless_uniform(const Sizes& shape, const Tensor& seed, DType dtype = DType::kFloat32);

}  // namespace reckon
