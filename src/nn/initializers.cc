#include "reckon/nn/initializers.h"

#include <algorithm>
#include <cmath>

#include "base/messages.h"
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

Initializer variance_scaling_initializer(const VarianceScalingOptions& options) {
  if (!(options.scale > 0)) fail("variance_scaling_initializer: scale is {}; it must be positive.", options.scale);
  return [=](const Shape& shape, DType dtype) {
    const int rank = shape.rank();
    const auto window = static_cast<double>(shape.slice(0, rank - 2).num_elements());
    const auto size = [&](int axis) { return rank == 0 ? 1 : static_cast<double>(shape[std::max(axis, 0)]); };
    const double in = size(rank - 2), out = size(rank - 1);
    const double fan = window * (options.mode == Fan::kIn ? in : options.mode == Fan::kOut ? out : (in + out) / 2);
    const double variance = options.scale / std::max(fan, 1.0);
    if (options.distribution == Distribution::kUniform) {
      const double limit = std::sqrt(3 * variance);
      return random_uniform(shape, {-limit, limit, dtype, options.seed});
    }
    if (options.distribution == Distribution::kUntruncatedNormal) {
      return random_normal(shape, {0, std::sqrt(variance), dtype, options.seed});
    }
    constexpr double kSpreadWithinTwo = 0.8796256610342398;  // Of a standard normal that is cut at ±2.
    return truncated_normal(shape, {0, std::sqrt(variance) / kSpreadWithinTwo, dtype, options.seed});
  };
}

Initializer glorot_uniform_initializer(std::optional<uint64_t> seed) {
  return variance_scaling_initializer({1, Fan::kAverage, Distribution::kUniform, seed});
}

Initializer glorot_normal_initializer(std::optional<uint64_t> seed) {
  return variance_scaling_initializer({1, Fan::kAverage, Distribution::kTruncatedNormal, seed});
}

Initializer he_uniform_initializer(std::optional<uint64_t> seed) {
  return variance_scaling_initializer({2, Fan::kIn, Distribution::kUniform, seed});
}

Initializer he_normal_initializer(std::optional<uint64_t> seed) {
  return variance_scaling_initializer({2, Fan::kIn, Distribution::kTruncatedNormal, seed});
}

}  // namespace reckon
