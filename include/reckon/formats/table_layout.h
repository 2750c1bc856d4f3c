#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace reckon {

/// How a delimited text file is laid out. Spaces around a field are dropped, and blank lines are skipped. So are title
/// lines above the table, with a notice.
struct TableLayout {
  /// The fields of a file without a header. Empty: the first row of each file names them.
  std::vector<std::string> names;
  /// Unset: whichever of comma, tab, semicolon and pipe the file uses.
  std::optional<char> delimiter = std::nullopt;
  /// Lines at the top of each file to pass over, before the header if there is one.
  int64_t skip_rows = 0;
};

}  // namespace reckon
