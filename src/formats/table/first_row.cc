#include <algorithm>
#include <utility>

#include "base/messages.h"
#include "formats/table/field_names.h"
#include "formats/table/head.h"
#include "formats/table/row_splitter.h"

namespace reckon {
namespace {

size_t count_words(std::string_view text) { return 1 + std::ranges::count(text, ' '); }

bool is_row_with_other_delimiter(const SampleRow& row, size_t width) {
  return std::ranges::any_of(std::string_view(",;\t|"), [&](char delimiter) {
    RowSplitter splitter(delimiter);
    return splitter.split(row.cells[0], true) == RowStatus::kWhole && width > 1 && splitter.cells().size() == width;
  });
}

// Whether a lone cell reads like a sentence beside the values of the first column.
bool is_wordier_than_column(const Sample& sample, const SampleRow& row) {
  return std::ranges::none_of(sample.body(), [&](const SampleRow& other) {
    return other.filled > 1 && 2 * count_words(other.cells[0]) >= count_words(row.cells[0]);
  });
}

// Data may start with '#' too: a colour, a ticket number, a spreadsheet's #N/A.
bool is_comment(const Sample& sample, const SampleRow& row, size_t width) {
  if (row.cells[0].starts_with("# ") || row.filled == 1) return true;
  const NumberCount numbers = sample.count_numbers(row);
  if (numbers.found > 0) return numbers.found < numbers.words;
  const auto has_hash = [](const SampleRow& other) { return other.text.starts_with('#'); };
  return !row.fits(width) || !(sample.shares_words(row) || std::ranges::any_of(sample.body(), has_hash));
}

// Skipping a damaged row of data would hide an error, so a title has to be plainly unlike the rows.
bool is_title(const Sample& sample, size_t index, size_t width) {
  const SampleRow& row = sample.rows()[index];
  if (index < sample.comments()) return is_comment(sample, row, width);
  if (row.fits(width) && 2 * row.filled > width) return false;
  const NumberCount numbers = sample.count_numbers(row);
  if (numbers.found > 0 && numbers.found >= numbers.words) return false;
  if (numbers.anywhere == row.filled || sample.shares_words(row)) return false;
  if (row.filled == 1) {
    if (is_row_with_other_delimiter(row, width)) return false;
    if (row.cells[0].starts_with("```")) return true;
    return numbers.words > 0 || row.before_blank || is_wordier_than_column(sample, row);
  }
  // A row that lost or gained a field has words under numbers too, but it still has its numbers.
  const bool lacks_numbers = 2 * numbers.anywhere < numbers.expected;
  if (2 * row.filled <= width && row.before_blank) return numbers.found == 0 || lacks_numbers;
  return lacks_numbers && numbers.words > numbers.found && (numbers.words > 1 || 2 * row.filled < width);
}

std::span<const std::string> filled_cells(const SampleRow& row) { return std::span(row.cells).first(row.filled); }

}  // namespace

TableHead find_first_row(const Sample& sample, const TableReader::Options& options, const std::string& path) {
  const std::span<const SampleRow> rows = sample.rows();
  const std::vector<std::string>& all = options.layout.names;
  std::vector<std::string> fewer = all;
  if (!options.optional_name.empty()) std::erase(fewer, options.optional_name);
  TableHead head{.names = sample.width() == fewer.size() ? fewer : all};
  const size_t width = head.names.size();

  // Whatever stands above a header is a title, unless it is a row of the table: then files were joined.
  for (size_t i = 0; i < rows.size(); ++i) {
    std::vector<std::string> spelled = order_names(all, filled_cells(rows[i]));
    if (spelled.empty()) spelled = order_names(fewer, filled_cells(rows[i]));
    if (!spelled.empty()) return {.titles = i, .has_header = true, .names = std::move(spelled)};
    if (i >= sample.comments() && rows[i].fits(width) && 2 * rows[i].filled > width) break;
  }

  while (head.titles + 1 < rows.size() && is_title(sample, head.titles, width)) ++head.titles;
  if (const std::span<const SampleRow> data = rows.subspan(head.titles); contradicts_width(data, width)) {
    fail("{}:{}: The rows have {} field{}, but data.names lists {}. List each field once, or check data.delimiter.",
         path, data.front().line, sample.width(), sample.width() == 1 ? "" : "s", all.size());
  }
  return head;
}

}  // namespace reckon
