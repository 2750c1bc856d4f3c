#pragma once

#include <string_view>

#include "reckon/graph/tensor.h"

namespace reckon {

/// A tensor whose value is fed to each Session::run.
Tensor placeholder(DType dtype, const Shape& shape = Shape::unknown_rank(), std::string_view name = "");

/// An op without a value, which is done when all of `ops` are.
Tensor group(const Tensors& ops);

}  // namespace reckon
