// LevelDB's table format, which a bundle's index has, to and from memory.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace reckon {

using SortedTable = std::map<std::string, std::string>;

std::string encode_sorted_table(const SortedTable& table);

/// Nothing if the bytes are cut short, damaged or of another format.
std::optional<SortedTable> decode_sorted_table(std::string_view bytes);

}  // namespace reckon
