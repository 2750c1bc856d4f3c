#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace reckon {

/// kCsv is any delimited text, and kTFRecord a file of Examples. Both may be compressed.
enum class TableFormat { kCsv, kTFRecord, kParquet };

/// How a table is laid out. Spaces around a field are dropped, and blank lines are skipped. So are titles above the
/// table and notes below it, with a notice. All but `format` is about delimited text, and other files ignore it.
struct TableLayout {
  /// The fields of a file without a header. Empty: the first row of each file names them.
  std::vector<std::string> names;
  /// Unset: whichever of comma, tab, semicolon and pipe the file uses.
  std::optional<char> delimiter = std::nullopt;
  /// Lines at the top of each file to pass over, before the header if there is one.
  int64_t skip_rows = 0;
  /// One of iconv's, for a file that is not plainly Unicode. Empty: UTF-8, and Windows-1252 for a cell that is not.
  std::string encoding;
  /// Refuses a file of another. Unset: each file's first bytes tell.
  std::optional<TableFormat> format = std::nullopt;
};

}  // namespace reckon
