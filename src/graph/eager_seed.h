#pragma once

#include <cstdint>
#include <optional>

#include "graph/op.h"

namespace reckon {

/// From now on, the random ops that run eagerly depend only on `seed` and on how many have run since.
void set_eager_seed(uint64_t seed);
/// The seed for other eager work that draws numbers, which counts as one such op.
uint64_t draw_eager_seed();

/// While it lives, this thread's eager random ops follow from `seed` instead, whatever other threads draw.
class LocalSeed {
 public:
  explicit LocalSeed(uint64_t seed);
  ~LocalSeed();
  LocalSeed(const LocalSeed&) = delete;
  LocalSeed& operator=(const LocalSeed&) = delete;

 private:
  std::optional<RunSeed> outer_;
};

}  // namespace reckon
