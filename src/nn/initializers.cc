#include "reckon/nn/initializers.h"

#include <algorithm>
#include <cmath>

#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/random.h"

namespace reckon {

Initializer zeros_initializer() { return zeros; }

Initializer ones_initializer() { return ones; }

Initializer constant_initializer(const Tensor& value) {
  return [=](const Shape& shape, DType dtype) {
    return value.shape().rank() == 0 ? fill(shape, cast(value, dtype)) : reshape(cast(value, dtype), shape);
  };
}

Initializer random_uniform_initializer(const UniformInitializerOptions& options) {
  return [=](const Shape& shape, DType dtype) {
    return random_uniform(shape, {options.minval, options.maxval, dtype, options.seed});
  };
}

Initializer random_normal_initializer(const NormalInitializerOptions& options) {
  return [=](const Shape& shape, DType dtype) {
    return random_normal(shape, {options.mean, options.stddev, dtype, options.seed});
  };
}

Initializer truncated_normal_initializer(const NormalInitializerOptions& options) {
  return [=](const Shape& shape, DType dtype) {
    return truncated_normal(shape, {options.mean, options.stddev, dtype, options.seed});
  };
}

Initializer glorot_uniform_initializer(std::optional<uint64_t> seed) {
  return [=](const Shape& shape, DType dtype) {
    // The last two axes are the inputs and the outputs, and any before them a convolution's window.
    const int rank = shape.rank();
    const auto window = static_cast<double>(shape.slice(0, rank - 2).num_elements());
    const auto size = [&](int axis) { return rank == 0 ? 1 : static_cast<double>(shape[std::max(axis, 0)]); };
    const double limit = std::sqrt(6 / std::max(window * (size(rank - 2) + size(rank - 1)), 2.0));
    return random_uniform(shape, {-limit, limit, dtype, seed});
  };
}

}  // namespace reckon
