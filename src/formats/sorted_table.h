// LevelDB's table format, which a bundle's index has, to and from memory.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/function_ref.h"

namespace reckon {

using SortedTable = std::map<std::string, std::string>;

std::string encode_sorted_table(const SortedTable& table);

/// The last bytes of every table.
inline constexpr std::string_view kSortedTableMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";

struct TableRow {
  std::string_view key;
  std::string_view value;
  int64_t offset;  ///< In the file: of the row, or of its block if that is compressed.
};

/// Visits the rows in order. Throws DataLoss, with `path`, the offset and `remedy`, if the bytes are cut short, damaged
/// or of another format.
void read_sorted_table(std::string_view bytes, std::string_view path, std::string_view remedy,
                       FunctionRef<void(const TableRow&)> visit);

}  // namespace reckon
