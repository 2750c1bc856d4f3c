#pragma once

#include <cstdint>

namespace reckon {

/// From now on, the random ops that run eagerly depend only on `seed` and on how many have run since.
void set_eager_seed(uint64_t seed);
/// The seed for other eager work that draws numbers, which counts as one such op.
uint64_t draw_eager_seed();

}  // namespace reckon
