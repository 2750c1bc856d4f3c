#pragma once

#include <cstdint>
#include <optional>

namespace reckon {

/// What `set_random_seed` last gave the graph that is being built, or one around it.
std::optional<int64_t> graph_seed();

}  // namespace reckon
