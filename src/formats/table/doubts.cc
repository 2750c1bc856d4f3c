#include "formats/table/doubts.h"

#include <algorithm>
#include <array>

#include "base/messages.h"
#include "formats/table/field_names.h"
#include "formats/table/row_splitter.h"
#include "formats/utf8.h"

namespace reckon {

void doubt_encoding(const TextWindow& window) {
  const size_t at = find_invalid_utf8(window.text());
  if (at == std::string_view::npos) return;
  notice("{}:{}: The text is not UTF-8, so its accented letters will not match UTF-8 ones. Save it as UTF-8.",
         window.path(), 1 + count_line_ends(window.text().substr(0, at)));
}

void doubt_first_rows(const Sample& sample, std::span<const SampleRow> rows, const std::string& path) {
  if (rows.size() < 2 || !rows[0].fits(sample.width())) return;
  const SampleRow& first = rows[0];
  const NumberCount numbers = sample.count_numbers(first);
  const bool has_dash = std::ranges::count(first.cells, "-") > 0;  // The unit of a plain number.
  if (numbers.expected > 0 && numbers.anywhere == 0 && (numbers.words > 0 || has_dash)) {
    notice(
        "{}:{}: This row has text where the others have numbers. If it holds names or units, remove it or use "
        "data.skip_rows.",
        path, first.line);
  }
  const auto is_padded = [](const SampleRow& row) { return row.filled > 1 && row.cells[1].starts_with(' '); };
  if (std::ranges::all_of(rows, is_padded)) {
    notice("{}:{}: Spaces inside quotes are kept, as in {}. Remove them if they are not part of the values.", path,
           first.line, quote(first.cells[1]));
  }
}

void doubt_last_row(const TextWindow& window, std::string_view first_cell, int64_t line) {
  constexpr std::array kLabels{"total", "total:", "totals", "grand total", "sum"};
  if (!window.is_all() || window.text().find_first_not_of(" \t\r\n,;|") != std::string_view::npos) return;
  if (std::ranges::none_of(kLabels, [&](const char* label) { return names_alike(first_cell, label); })) return;
  notice("{}:{}: The last row starts with {} and is read as data. Remove it if it sums up the others.", window.path(),
         line, quote(first_cell));
}

}  // namespace reckon
