// Making tensors, and moving their elements about. A negative axis counts from the end.
#pragma once

#include <cstdint>
#include <string_view>

#include "reckon/graph/tensor.h"

namespace reckon {

/// The scalar `value`, repeated.
Tensor fill(const Shape& shape, const Tensor& value);
Tensor zeros(const Shape& shape, DType dtype = DType::kFloat32);
Tensor ones(const Shape& shape, DType dtype = DType::kFloat32);
Tensor zeros_like(const Tensor& x);
Tensor ones_like(const Tensor& x);
/// `x`, broadcast to the shape that `like` has when it runs.
Tensor broadcast_like(const Tensor& x, const Tensor& like);

/// `x` under a name, by which a Session or hook can find it.
Tensor identity(const Tensor& x, std::string_view name = "");
/// `x`, as a constant to `gradients`.
Tensor stop_gradient(const Tensor& x);

/// One size may be -1, for whatever is left.
Tensor reshape(const Tensor& x, const Shape& shape);
Tensor expand_dims(const Tensor& x, int64_t axis);
Tensor concat(const Tensors& parts, int64_t axis);
/// `count` entries of `axis`, starting at `first`.
Tensor slice(const Tensor& x, int64_t axis, int64_t first, int64_t count);
/// For each of `indices`, that row of `rows`. An index outside the rows is an error.
Tensor gather(const Tensor& rows, const Tensor& indices);

/// The number of elements, as an int64 scalar.
Tensor size(const Tensor& x);
/// The size of one axis, as an int64 scalar.
Tensor dimension(const Tensor& x, int64_t axis);

}  // namespace reckon
