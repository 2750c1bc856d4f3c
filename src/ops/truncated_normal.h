#pragma once

#include <cstdint>
#include <span>

#include "base/random.h"

namespace reckon {

/// Element i is `offset` + `scale` times the stream's draw `first` + i of a standard normal number within [−2, 2].
template <class T>
void draw_truncated_normal(const RandomStream& stream, int64_t first, double offset, double scale, std::span<T> out);

}  // namespace reckon
