#pragma once

#include <optional>
#include <string>

#include "formats/table/sample.h"
#include "formats/table_reader.h"

namespace reckon {

/// The window's rows, split at `delimiter` or else at the one that suits them best.
/// Throws InvalidArgument if the file plainly uses another.
Sample sample_rows(const TextWindow& window, std::optional<char> delimiter, const TableReader::Options& options);

/// Passes Excel's "sep=;" line if the window starts with one, and gives the delimiter that it names.
std::optional<char> take_separator_line(TextWindow& window);

}  // namespace reckon
