#pragma once

#include <cstdint>

namespace reckon {

/// From now on, the random ops that run eagerly depend only on `seed` and on how many have run since.
void set_eager_seed(uint64_t seed);

}  // namespace reckon
