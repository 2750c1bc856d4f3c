#pragma once

#include <string_view>

#include "reckon/graph/tensor.h"

namespace reckon {

/// A tensor whose value is fed to each Session::run.
Tensor placeholder(DType dtype, const Shape& shape = Shape::unknown_rank(), std::string_view name = "");

/// A tensor that is `value` unless it is fed. `shape` may leave open what the default value does not.
Tensor placeholder_with_default(const Tensor& value, const Shape& shape, std::string_view name = "");

/// An op without a value, which is done when all of `ops` are.
Tensor group(const Tensors& ops);

}  // namespace reckon
