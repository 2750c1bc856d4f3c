#include "reckon/nn/clipping.h"

#include <algorithm>

#include "base/messages.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

Tensor checked_limit(const Tensor& clip_norm, DType dtype) {
  if (clip_norm.has_value() && clip_norm.shape().rank() == 0 && !(clip_norm.item<double>() > 0)) {
    fail("clip_norm is {}; it must be positive.", clip_norm.item<double>());
  }
  return cast(clip_norm, dtype);
}

Tensors values_of(const Gradients& gradients) {
  Tensors values(gradients.size());
  std::ranges::transform(gradients, values.begin(), &Gradient::values);
  return values;
}

}  // namespace

Tensor global_norm(const Tensors& tensors) {
  Tensors squares;
  for (const Tensor& tensor : tensors) {
    if (!tensor.defined()) continue;
    const Tensor sum = reduce_sum(square(tensor));
    squares.push_back(squares.empty() ? sum : cast(sum, squares[0].dtype()));
  }
  return squares.empty() ? Tensor(0.0) : sqrt(add_n(squares));
}

Tensor global_norm(const Gradients& gradients) { return global_norm(values_of(gradients)); }

Tensors clip_by_global_norm(Tensors tensors, const Tensor& clip_norm) {
  const Tensor norm = global_norm(tensors), limit = checked_limit(clip_norm, norm.dtype());
  // An infinite norm would otherwise scale the finite elements to 0, and hide that training has diverged.
  const Tensor scale = limit / maximum(norm, limit) + norm * 0;
  for (Tensor& tensor : tensors) {
    if (tensor.defined()) tensor = tensor * cast(scale, tensor.dtype());
  }
  return tensors;
}

Gradients clip_by_global_norm(Gradients gradients, const Tensor& clip_norm) {
  const Tensors clipped = clip_by_global_norm(values_of(gradients), clip_norm);
  for (size_t i = 0; i < gradients.size(); ++i) gradients[i].values = clipped[i];
  return gradients;
}

Tensor clip_by_norm(const Tensor& x, const Tensor& clip_norm, const std::vector<int64_t>& axes) {
  const Tensor limit = checked_limit(clip_norm, x.dtype());
  // The maximum comes before the root, whose slope at 0 is infinite.
  return x * (limit * rsqrt(maximum(reduce_sum(square(x), {axes, /*keepdims=*/true}), square(limit))));
}

}  // namespace reckon
