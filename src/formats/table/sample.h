// The first rows of a file, as one delimiter splits them. All guesses about a table's layout are made from these.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/table/text_window.h"

namespace reckon {

struct SampleRow {
  std::vector<std::string> cells;
  size_t filled = 0;      ///< The cells up to the last that is not empty.
  std::string_view text;  ///< In the window, with its line end.
  int64_t line = 0;
  bool is_malformed = false;
  bool before_blank = false;
  bool after_blank = false;  ///< Only from `rows_ahead`.

  /// Whether the row is `width` wide, empty cells beyond that aside.
  [[nodiscard]] bool fits(size_t width) const { return !is_malformed && filled <= width && width <= cells.size(); }
  /// Its first line, for a message.
  [[nodiscard]] std::string quoted() const;
};

/// Up to `most` whole rows from the front of the window, which stays as it is. Blank ones are left out.
std::vector<SampleRow> rows_ahead(const TextWindow& window, char delimiter, size_t most);

/// A row's cells, held against the columns that have numbers.
struct NumberCount {
  size_t expected = 0;  ///< Such columns.
  size_t found = 0;     ///< Numbers in them.
  size_t words = 0;     ///< Other text in them, missing values aside.
  size_t anywhere = 0;  ///< Numbers in any column.
};

class Sample {
 public:
  Sample(const TextWindow& window, char delimiter);

  [[nodiscard]] char delimiter() const { return delimiter_; }
  /// Blank rows are left out.
  [[nodiscard]] std::span<const SampleRow> rows() const { return rows_; }
  /// How many rows on top start with '#'; none if all rows do.
  [[nodiscard]] size_t comments() const { return comments_; }
  /// The rows after those.
  [[nodiscard]] std::span<const SampleRow> body() const { return rows().subspan(comments_); }
  /// The usual number of cells.
  [[nodiscard]] size_t width() const { return width_; }
  /// That, without the columns at the end that are empty in every row.
  [[nodiscard]] size_t filled_width() const { return filled_width_; }

  [[nodiscard]] NumberCount count_numbers(const SampleRow& row) const;
  /// Whether some text of `row` comes again further down, as values do and names do not.
  [[nodiscard]] bool shares_words(const SampleRow& row) const;

 private:
  void read_rows(const TextWindow& window);
  void measure();

  char delimiter_;
  std::vector<SampleRow> rows_;
  size_t comments_ = 0;
  size_t width_ = 0;
  size_t filled_width_ = 0;
  std::vector<bool> is_numeric_;
};

/// Whether `width` is wrong for the rows as a whole, not just for a few bad ones.
bool contradicts_width(std::span<const SampleRow> rows, size_t width);

/// In any spelling that a field of numbers takes.
bool looks_like_number(std::string_view cell);

/// Whether it is one of the usual spellings of a missing value.
bool looks_missing(std::string_view cell);

}  // namespace reckon
