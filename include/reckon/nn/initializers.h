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

/// Uniform within ±√(6 / (inputs + outputs)).
Initializer glorot_uniform_initializer(std::optional<uint64_t> seed = std::nullopt);

}  // namespace reckon
