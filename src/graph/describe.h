#pragma once

#include <string>

#include "reckon/graph/nest.h"

namespace reckon {

/// For messages: "({age: int64 []}, float32 [?])".
std::string describe(const Nest& structure);

}  // namespace reckon
