#pragma once

#include <string_view>

namespace reckon {

/// Whether a summary of the graph that is being built has this tag.
bool has_summary(std::string_view tag);

}  // namespace reckon
