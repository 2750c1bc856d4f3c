// Random tensors. In a graph the numbers depend only on the session's seed, the op and the run's number, which in
// training is the global step. So runs repeat, also when they are stopped and resumed. They are not TF's numbers.
// Eagerly, an op with a seed of its own gives the same numbers in each call; set_random_seed gives a sequence.
#pragma once

#include <cstdint>
#include <optional>

#include "reckon/graph/tensor.h"
#include "reckon/ops/sizes.h"

namespace reckon {

/// Eagerly: from here on, random ops give the same numbers in each run of the program. While a graph is being built:
/// the random ops that are added to it from here on take this seed in place of the session's.
void set_random_seed(uint64_t seed);

struct UniformOptions {
  double minval = 0;
  double maxval = 1;
  DType dtype = DType::kFloat32;
  std::optional<uint64_t> seed = std::nullopt;  ///< Set: the same numbers whatever the session's seed.
};
/// Floats or integers in [minval, maxval).
Tensor random_uniform(const Sizes& shape, const UniformOptions& options = {});

struct NormalOptions {
  double mean = 0;
  double stddev = 1;
  DType dtype = DType::kFloat32;
  std::optional<uint64_t> seed = std::nullopt;  ///< Set: the same numbers whatever the session's seed.
};
Tensor random_normal(const Sizes& shape, const NormalOptions& options = {});
/// Cut at two standard deviations and not rescaled, so the real spread is 0.88 of `stddev`.
Tensor truncated_normal(const Sizes& shape, const NormalOptions& options = {});

struct RandomOptions {
  std::optional<uint64_t> seed = std::nullopt;  ///< Set: the same choices whatever the session's seed.
};
/// The entries of the first axis, in random order.
Tensor random_shuffle(const Tensor& x, const RandomOptions& options = {});
/// A block of this size, from anywhere within `x`.
Tensor random_crop(const Tensor& x, const Sizes& size, const RandomOptions& options = {});

}  // namespace reckon
