#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "reckon/graph/tensor.h"

namespace reckon {

/// Makes the initial value of a variable.
using Initializer = std::function<Tensor(const Shape&, DType)>;

Initializer zeros_initializer();
Initializer ones_initializer();
/// A scalar to repeat, or a tensor with as many elements as the variable.
Initializer constant_initializer(const Tensor& value);

struct UniformInitializerOptions {
  double minval = -0.05;
  double maxval = 0.05;
  std::optional<uint64_t> seed = std::nullopt;
};
Initializer random_uniform_initializer(const UniformInitializerOptions& options = {});

struct NormalInitializerOptions {
  double mean = 0;
  double stddev = 0.05;
  std::optional<uint64_t> seed = std::nullopt;
};
Initializer random_normal_initializer(const NormalInitializerOptions& options = {});
Initializer truncated_normal_initializer(const NormalInitializerOptions& options = {});

enum class Fan { kIn, kOut, kAverage };
enum class Distribution { kTruncatedNormal, kUntruncatedNormal, kUniform };

struct VarianceScalingOptions {
  double scale = 1;
  Fan mode = Fan::kIn;
  Distribution distribution = Distribution::kTruncatedNormal;
  std::optional<uint64_t> seed = std::nullopt;
};
/// With variance scale / fan. The last two axes of a kernel are its inputs and outputs, and any before them its window.
Initializer variance_scaling_initializer(const VarianceScalingOptions& options = {});

/// Variance 2 / (inputs + outputs).
Initializer glorot_uniform_initializer(std::optional<uint64_t> seed = std::nullopt);
Initializer glorot_normal_initializer(std::optional<uint64_t> seed = std::nullopt);
/// Variance 2 / inputs, for ReLUs.
Initializer he_uniform_initializer(std::optional<uint64_t> seed = std::nullopt);
Initializer he_normal_initializer(std::optional<uint64_t> seed = std::nullopt);

}  // namespace reckon
