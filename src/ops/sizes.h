// Axes, sizes and indices as the arguments of ops. Each `op` is the name that an error gives.
#pragma once

#include <string_view>

#include "graph/op.h"
#include "reckon/ops/sizes.h"

namespace reckon {

extern const OpDef kShape;

int known_rank(std::string_view op, const Tensor& x);
/// `axis`, which may count from the end, as an index below the rank of `x`.
int static_axis(std::string_view op, const Tensor& x, int64_t axis);
/// The size of each axis of `x`, whose rank is known.
Tensors dimensions(const Tensor& x);

/// Integer arithmetic on constants becomes a constant, so that shapes can be known from it. Any other tensor is
/// returned as it is.
Tensor folded(const Tensor& x);
/// Integers as int64. Any other tensor is returned as it is, for the op to refuse.
Tensor as_indices(const Tensor& x);
/// An integer scalar as int64, and as a constant if it can be; such a one must not be negative.
Tensor checked_size(std::string_view op, const Tensor& size);
/// The int64 vector of these integer scalars.
Tensor integer_vector(const Tensors& scalars);
/// The vector of `sizes`, none of which may be -1.
Tensor closed_sizes(std::string_view op, const Sizes& sizes);
/// For a kernel, the shape in such a vector.
Shape sizes_in(const Node& node, const Value& sizes, int64_t least = 0);

/// 0, false or "".
Tensor zero_of(DType dtype);

/// `x`, with `count` axes from `first` on made into one.
Tensor merge_axes(const Tensor& x, int64_t first, int64_t count);

/// The block of `size` that starts at the int64 vector `begin`. Where it reaches outside `x`, it holds the scalar
/// `filler`.
Tensor crop_or_pad(const Tensor& x, const Tensor& begin, const Sizes& size, const Tensor& filler);

}  // namespace reckon
