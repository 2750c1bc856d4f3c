// Notices about what is read as it stands, yet is probably not what the file's author meant.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "formats/table/sample.h"

namespace reckon {

/// Of text that is not UTF-8. The window is at the start of the file.
void doubt_encoding(const TextWindow& window);

/// Of a second header or a row of units, and of padding inside quotes. `rows` are the sample's rows of data.
void doubt_first_rows(const Sample& sample, std::span<const SampleRow> rows, const std::string& path);

/// Of a row of totals at the end. The window has just passed the row that starts with `first_cell`, on `line`.
void doubt_last_row(const TextWindow& window, std::string_view first_cell, int64_t line);

}  // namespace reckon
