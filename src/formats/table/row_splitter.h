// The grammar of one row: RFC 4180, with any line end and with spaces allowed around fields.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reckon {

inline constexpr size_t kMostFields = 100'000;

enum class RowStatus {
  kWhole,
  kTextAfterQuote,  ///< The row is taken to end with the line where that quote opened.
  kIncomplete,      ///< The text ends before the row does.
  kUnclosedQuote,   ///< The same, inside quotes.
  kTooManyFields,
};

class RowSplitter {
 public:
  /// A space stands for any run of spaces and tabs.
  explicit RowSplitter(char delimiter = ',') : delimiter_(delimiter) {}

  /// Splits the row at the front of `text`, which it does not change. `is_all` says that no more text follows.
  RowStatus split(std::string_view text, bool is_all);

  /// Trimmed and unquoted. They point into the text, or for doubled quotes into this object.
  [[nodiscard]] std::span<const std::string_view> cells() const { return {cells_.data(), count_}; }
  /// The bytes that the row takes, with its line end.
  [[nodiscard]] size_t size() const { return size_; }
  /// The line ends inside the row's finished cells.
  [[nodiscard]] int64_t inner_lines() const { return inner_lines_; }
  /// Whether the row has no content. A lone "" counts as content: it is how one column spells an empty cell.
  [[nodiscard]] bool is_blank() const;

 private:
  [[nodiscard]] const char* skip_spaces(const char* at, const char* end) const;
  [[nodiscard]] const char* find_field_end(const char* at, const char* end) const;
  [[nodiscard]] bool ends_field(char byte) const;
  std::string_view* room_for(size_t more);
  void add(std::string_view cell);
  const char* take_plain_cells(const char* start, const char* end);
  [[nodiscard]] bool closes_cell(std::string_view line, size_t quote) const;
  const char* take_backslashed(std::string_view rest, size_t usual_close);
  const char* take_quoted(const char* quote, const char* end);

  char delimiter_;
  std::vector<std::string_view> cells_;  // The first count_ are the row's.
  size_t count_ = 0;
  std::string unescaped_;
  size_t size_ = 0;
  int64_t inner_lines_ = 0;
  bool has_quotes_ = false;
};

/// The size of the first line with its end: LF, CRLF or CR. Zero if more text is needed to tell.
size_t line_size(std::string_view text, bool is_all);

int64_t count_line_ends(std::string_view text);

}  // namespace reckon
