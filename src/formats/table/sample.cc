#include "formats/table/sample.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "base/messages.h"
#include "formats/cells/missing_words.h"
#include "formats/cells/scanner.h"
#include "formats/cells/written_numbers.h"
#include "formats/encodings.h"
#include "formats/numbers.h"
#include "formats/table/legacy_cells.h"
#include "formats/table/row_splitter.h"
#include "formats/utf8.h"

namespace reckon {
namespace {

constexpr size_t kSampleRows = 100;
constexpr size_t kMostComments = 10'000;

bool is_word(std::string_view cell) { return !looks_like_number(cell) && !looks_missing(cell); }

bool starts_with_hash(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return text.starts_with('#');
}

// Adds the row that `splitter` has just found, unless it is blank. Returns whether it did.
bool add_row(std::vector<SampleRow>& rows, const TextWindow& window, const RowSplitter& splitter, SampleRow row) {
  if (!row.is_malformed && splitter.is_blank()) {
    if (!rows.empty()) rows.back().before_blank = true;
    return false;
  }
  LegacyCells legacy;
  const auto cells = window.has_legacy_text() ? legacy.convert(splitter.cells()) : splitter.cells();
  row.cells.assign(cells.begin(), cells.end());
  row.filled = cells.size();
  while (row.filled > 1 && row.cells[row.filled - 1].empty()) --row.filled;
  rows.push_back(std::move(row));
  return true;
}

}  // namespace

std::string SampleRow::quoted() const {
  const std::string_view first_line = text.substr(0, text.find_first_of("\r\n"));
  return is_utf8(first_line) ? quote(first_line) : quote(from_windows_1252(first_line));
}

std::vector<SampleRow> rows_ahead(const TextWindow& window, char delimiter, size_t most) {
  std::vector<SampleRow> rows;
  bool after_blank = false;
  RowSplitter splitter(delimiter);
  std::string_view text = window.text();
  for (int64_t line = window.line(); !text.empty() && rows.size() < most; line += 1 + splitter.inner_lines()) {
    const RowStatus status = splitter.split(text, window.is_all());
    if (status != RowStatus::kWhole && status != RowStatus::kTextAfterQuote) break;
    const SampleRow row{.text = text.substr(0, splitter.size()),
                        .line = line,
                        .is_malformed = status != RowStatus::kWhole,
                        .after_blank = after_blank};
    after_blank = !add_row(rows, window, splitter, row);
    text.remove_prefix(splitter.size());
  }
  return rows;
}

bool contradicts_width(std::span<const SampleRow> rows, size_t width) {
  const auto may_be_exact = [&](const SampleRow& row) { return row.is_malformed || row.cells.size() == width; };
  if (rows.size() < 2 || std::ranges::any_of(rows, may_be_exact)) return false;
  // The rows may still fit, if each ends with a delimiter.
  const auto misfits = std::ranges::count_if(rows, [&](const SampleRow& row) { return !row.fits(width); });
  return misfits > 1 && 10 * misfits > std::ssize(rows);
}

bool looks_like_number(std::string_view cell) {
  return parse_double(cell) || plain_number(cell, kDecimalPoint) || plain_number(cell, kDecimalComma);
}

bool looks_missing(std::string_view cell) {
  constexpr std::string_view kMarks[] = {"", "?", "\\n", "<na>", "(null)", "#name?"};
  const auto is_cell = [&](std::string_view word) { return equals_in_any_case(cell, word); };
  const bool is_spreadsheet_error =
      cell.starts_with('#') && cell.ends_with('!') && cell.find(' ') == std::string_view::npos;
  return is_spreadsheet_error || std::ranges::any_of(kMarks, is_cell) ||
         std::ranges::any_of(kMissingAmongNumbers, is_cell);
}

Sample::Sample(const TextWindow& window, char delimiter) : delimiter_(delimiter) {
  read_rows(window);
  if (comments_ == rows_.size() || comments_ == kMostComments) comments_ = 0;
  // In a double-spaced file, a blank line sets nothing apart.
  if (std::ranges::all_of(rows().first(std::max<size_t>(rows_.size(), 1) - 1), &SampleRow::before_blank)) {
    for (SampleRow& row : rows_) row.before_blank = false;
  }
  measure();
}

void Sample::read_rows(const TextWindow& window) {
  RowSplitter splitter(delimiter_);
  std::string_view text = window.text();
  for (int64_t line = window.line(); !text.empty() && body().size() < kSampleRows;) {
    // A quote in a comment does not reach past its line.
    const bool is_comment = body().empty() && comments_ < kMostComments && starts_with_hash(text);
    const std::string_view reach = is_comment ? text.substr(0, line_size(text, window.is_all())) : text;
    const RowStatus status = splitter.split(reach, is_comment || window.is_all());
    if (reach.empty() || (!is_comment && status != RowStatus::kWhole && status != RowStatus::kTextAfterQuote)) return;

    const size_t size = is_comment ? reach.size() : splitter.size();
    const SampleRow row{.text = text.substr(0, size), .line = line, .is_malformed = status != RowStatus::kWhole};
    if (add_row(rows_, window, splitter, row) && is_comment) ++comments_;
    text.remove_prefix(size);
    line += 1 + splitter.inner_lines();
  }
}

void Sample::measure() {
  // Titles are on top, so the lower half has twice the say. A tie goes to the wider rows.
  const std::span<const SampleRow> lower = body().subspan(body().size() / 2);
  std::map<size_t, int> votes;
  for (const std::span<const SampleRow> voters : {body(), lower}) {
    for (const SampleRow& row : voters) votes[row.cells.size()] += row.is_malformed ? 0 : 1;
  }
  for (int most = 0; const auto& [width, count] : votes) {
    if (count >= most) width_ = width, most = count;
  }

  std::vector<int> balance(width_);
  for (const SampleRow& row : body()) {
    if (row.fits(width_)) filled_width_ = std::max(filled_width_, row.filled);
  }
  for (const SampleRow& row : lower) {
    if (!row.fits(width_)) continue;
    for (size_t i = 0; i < row.filled; ++i) {
      balance[i] += is_word(row.cells[i]) ? -1 : static_cast<int>(looks_like_number(row.cells[i])) * 2;
    }
  }
  for (const int numbers_over_words : balance) is_numeric_.push_back(numbers_over_words > 0);
}

NumberCount Sample::count_numbers(const SampleRow& row) const {
  NumberCount count{.expected = static_cast<size_t>(std::ranges::count(is_numeric_, true))};
  for (size_t i = 0; i < row.filled; ++i) {
    const bool is_number = looks_like_number(row.cells[i]);
    if (is_number) ++count.anywhere;
    if (i >= width_ || !is_numeric_[i]) continue;
    if (is_number) ++count.found;
    if (is_word(row.cells[i])) ++count.words;
  }
  return count;
}

bool Sample::shares_words(const SampleRow& row) const {
  std::unordered_set<std::string_view> words;
  for (const std::string& cell : row.cells) {
    if (is_word(cell)) words.insert(cell);
  }
  return std::ranges::any_of(body(), [&](const SampleRow& other) {
    return other.line > row.line && other.cells != row.cells &&
           std::ranges::any_of(other.cells, [&](const std::string& cell) { return words.contains(cell); });
  });
}

}  // namespace reckon
