// What people write below a table: totals, sources, footnotes, a count of the rows.
#pragma once

#include <span>
#include <string>

#include "formats/table/sample.h"

namespace reckon {

/// A footer lies within so many bytes of the end of the file, blank rows there aside.
inline constexpr size_t kLongestFooter = 4 << 10;

/// How many of the file's `last` rows are plainly unlike the `first` rows of its data, and so no part of it.
size_t count_footer_rows(std::span<const SampleRow> last, std::span<const SampleRow> first, size_t width);

/// The cell that calls the row a total, if the others could be sums.
const std::string* find_total_label(const SampleRow& row);

}  // namespace reckon
