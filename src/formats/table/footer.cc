// Skipping a damaged row of data would hide an error, and `predict` must drop none. So the first row of a footer needs
// evidence, and only those below it are taken on their shape.
#include "formats/table/footer.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "formats/cells/written_numbers.h"
#include "formats/numbers.h"
#include "formats/table/field_names.h"

namespace reckon {
namespace {

constexpr size_t kMostFooterRows = 20;
// Fewer rows do not show which values a column takes, nor that it is never empty.
constexpr size_t kTellingRows = 20;

bool has_digit(std::string_view cell) { return cell.find_first_of("0123456789") != std::string_view::npos; }

bool has_letter(std::string_view cell) {
  return std::ranges::any_of(cell, [](unsigned char byte) { return std::isalpha(byte) != 0; });
}

int64_t words_in(std::string_view cell) { return 1 + std::ranges::count(cell, ' '); }

std::optional<double> written_value(std::string_view cell, DecimalMark mark) {
  const std::optional<std::string> plain = plain_number(cell, mark);
  return plain ? parse_double(*plain) : std::nullopt;
}

// DOS ends a file with the first, Markdown a pasted table with the second, and PostgreSQL a dump with the third.
bool is_end_mark(std::string_view cell) { return cell == "\x1A" || cell == "```" || cell == "\\."; }

bool has_note_mark(std::string_view cell) {
  return cell.find_first_of("#*(") == 0 || cell.starts_with("©") || cell.starts_with("--") ||
         cell.find(": ") != std::string_view::npos;
}

// The rows of data that lie above a doubtful one.
class RowsAbove {
 public:
  RowsAbove(std::span<const SampleRow> first, const SampleRow& row, size_t width) {
    for (const SampleRow& other : first) {
      if (other.line < row.line && other.fits(width)) rows_.push_back(&other);
    }
  }

  [[nodiscard]] bool empty() const { return rows_.empty(); }
  [[nodiscard]] bool are_few() const { return rows_.size() < kTellingRows; }
  [[nodiscard]] bool any(size_t column, const auto& test) const {
    return std::ranges::any_of(rows_, [&](const SampleRow* row) { return test(row->cells[column]); });
  }
  [[nodiscard]] bool have(size_t column, std::string_view value) const {
    return any(column, [&](std::string_view cell) { return cell == value; });
  }
  // As numbers, dates and most keys do.
  [[nodiscard]] bool have_digits(size_t column) const {
    return any(column, has_digit) &&
           !any(column, [](std::string_view cell) { return !cell.empty() && !has_digit(cell); });
  }
  // Few rows are all that there are, and `cell` must be their sum or mean. Many may be the first of more.
  [[nodiscard]] bool add_up_to(size_t column, std::string_view cell, DecimalMark mark) const {
    const double total = written_value(cell, mark).value_or(0);
    double sum = 0, count = 0;
    bool is_among_them = false;
    for (const SampleRow* row : rows_) {
      const std::optional<double> value = written_value(row->cells[column], mark);
      if (!value) continue;
      sum += *value;
      ++count;
      is_among_them |= *value == total;
    }
    if (total == 0 || sum == 0 || count < 2 || is_among_them) return false;
    const auto is_near = [&](double exact) { return std::abs(total - exact) <= 1e-3 * std::abs(exact); };
    return is_near(sum) || is_near(sum / count) || (!are_few() && total / sum > 1);
  }

 private:
  std::vector<const SampleRow*> rows_;
};

bool is_plain_total(const SampleRow& row, const RowsAbove& above, size_t width, bool stands_apart) {
  const std::string* label = find_total_label(row);
  if (label == nullptr || !row.fits(width)) return label != nullptr;
  const size_t column = label - row.cells.data();
  if (above.have(column, *label)) return false;
  if (stands_apart || above.have_digits(column)) return true;
  for (size_t i = 0; i < width; ++i) {
    const std::string& cell = row.cells[i];
    if (cell.empty() && !above.are_few() && !above.have(i, "")) return true;
    if (above.add_up_to(i, cell, kDecimalPoint) || above.add_up_to(i, cell, kDecimalComma)) return true;
  }
  return false;
}

bool has_shape_of_note(const SampleRow& row, size_t width) {
  if (is_end_mark(row.cells[0])) return true;
  const bool has_other_delimiter = row.cells[0].find_first_of("\t|") != std::string::npos ||
                                   std::ranges::count(row.cells[0], ';') + 1 == static_cast<int64_t>(width);
  const bool is_narrow = row.filled == 1 || (row.cells.size() != width && row.filled < width);
  return (is_narrow || row.cells[0].starts_with("# ")) && !has_other_delimiter && !looks_like_number(row.cells[0]) &&
         (has_letter(row.cells[0]) || has_note_mark(row.cells[0]));
}

bool is_plain_note(const SampleRow& row, const RowsAbove& above, size_t width, bool stands_apart) {
  const std::string& text = row.cells[0];
  if (!has_shape_of_note(row, width) || above.have(0, text)) return false;
  if (is_end_mark(text)) return true;
  // A row with a first value and no others is ordinary, and the value may be "(none)" or "#N/A".
  if (row.fits(width) && !stands_apart && (words_in(text) == 1 || looks_missing(text))) return false;
  if (has_note_mark(text) && !above.any(0, has_note_mark)) return true;
  const auto is_as_wordy = [&](std::string_view cell) { return 2 * words_in(cell) >= words_in(text); };
  const bool is_sentence = !above.any(0, is_as_wordy);
  if (!above.any(0, has_letter) && above.any(0, has_digit)) return words_in(text) > 1 || stands_apart;
  return row.fits(width) ? is_sentence && stands_apart : is_sentence || (stands_apart && words_in(text) > 1);
}

// In a sorted table, all the rows of a brand named Total may come last.
bool repeats_total_label(std::span<const SampleRow> rows, size_t index) {
  const std::string* label = find_total_label(rows[index]);
  if (label == nullptr) return false;
  const size_t column = label - rows[index].cells.data();
  const auto has_it = [&](const SampleRow& row) { return column < row.filled && row.cells[column] == *label; };
  return std::ranges::count_if(rows, has_it) > 1;
}

}  // namespace

const std::string* find_total_label(const SampleRow& row) {
  constexpr std::array kLabels{"total", "totals", "grand total", "sum",    "average",      "mean",
                               "summe", "gesamt", "totale",      "totaal", "total général"};
  const auto first = std::ranges::find_if_not(row.cells, &std::string::empty);
  if (row.is_malformed || first == row.cells.end()) return nullptr;
  const std::string_view text = std::string_view(*first).substr(0, first->size() - (first->ends_with(':') ? 1 : 0));
  const auto could_be_sum = [](std::string_view cell) { return has_digit(cell) || !has_letter(cell); };
  const bool is_label = std::ranges::any_of(kLabels, [&](const char* label) { return names_alike(text, label); });
  return is_label && std::all_of(first + 1, row.cells.end(), could_be_sum) ? &*first : nullptr;
}

size_t count_footer_rows(std::span<const SampleRow> last, std::span<const SampleRow> first, size_t width) {
  if (width < 2) return 0;
  const auto may_be_footer = [&](const SampleRow& row) {
    return find_total_label(row) != nullptr || has_shape_of_note(row, width);
  };
  size_t count = 0;
  while (count < std::min(last.size(), kMostFooterRows) && may_be_footer(last[last.size() - 1 - count])) ++count;

  const bool is_double_spaced = first.size() > 2 && first[0].before_blank && first[1].before_blank;
  for (; count > 0; --count) {
    const size_t index = last.size() - count;
    if (!last[index].after_blank && repeats_total_label(last, index)) continue;
    const RowsAbove above(first, last[index], width);
    const bool stands_apart = last[index].after_blank && !is_double_spaced;
    if (above.empty()) continue;
    if (is_plain_total(last[index], above, width, stands_apart)) break;
    if (is_plain_note(last[index], above, width, stands_apart)) break;
  }
  return count;
}

}  // namespace reckon
