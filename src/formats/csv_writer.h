#pragma once

#include <string>
#include <string_view>

namespace reckon {

/// Appends one cell to a comma-separated line, in quotes if it needs them. The caller adds the commas.
/// Text that a spreadsheet would run as a formula gets an apostrophe in front.
void append_csv_cell(std::string& line, std::string_view text);

}  // namespace reckon
