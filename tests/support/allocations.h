#pragma once

#include <cstdint>

namespace reckon {

/// How often this thread has called operator new, which the test binary replaces.
int64_t allocations_so_far();

}  // namespace reckon
