// The bridge to ATen, which supplies the general kernels. Slow to compile: include it only where a kernel needs it.
#pragma once

#include <ATen/core/Tensor.h>

#include "tensor/value.h"

namespace reckon {

/// A view that shares the value's storage and does not keep it alive. Not for strings.
at::Tensor as_aten(const Value& value);

/// Fills `out`, which has been given the shape of `result`, converting to its dtype.
void copy_from_aten(const at::Tensor& result, Value& out);

inline Shape shape_of(const at::Tensor& tensor) {
  return Shape(std::span(tensor.sizes().data(), tensor.sizes().size()));
}

}  // namespace reckon
