// People spell a field's name loosely: case and padding do not count, and spaces, '_' and '-' are alike.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reckon {

bool names_alike(std::string_view a, std::string_view b);

/// How many of `names` are among `cells`.
size_t count_names(std::span<const std::string> names, std::span<const std::string> cells);

/// `names` in the order in which `cells` spell them. Empty unless they spell each once, and nothing else.
std::vector<std::string> order_names(std::span<const std::string> names, std::span<const std::string> cells);

}  // namespace reckon
