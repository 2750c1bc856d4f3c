// How one file spells its numbers and dates.
//
// Most cells can be read in one way only. For 1.234 or 01/02/2024, the first of these that has an answer decides: the
// column's first rows, the options, the rest of the column, the other columns, and what is usual for such a file. If
// none has, reading goes on with a guess, and the column has a doubt that the caller must not pass over:
//
//   Spellings spellings(table, {});
//   while (table.next()) add(spellings.number(column, table.cells()[column]));
//   if (const auto doubt = spellings.doubt(column)) fail("{}", *doubt);
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/cells/dates.h"
#include "formats/cells/evidence.h"
#include "formats/numbers.h"
#include "formats/table_reader.h"
#include "reckon/formats/cells.h"

namespace reckon {

class Spellings {
 public:
  struct Options {
    std::optional<char> decimal = std::nullopt;
    std::optional<DateOrder> date_order = std::nullopt;
    bool notices = true;
  };

  /// Borrows the table, and never moves it on.
  Spellings(const TableReader& table, const Options& options);

  /// Says that the column's values are the items of lists. Call it before reading any.
  void expect_lists(size_t column, char separator);

  /// Each takes a cell of the current row, or an item of one, and gives nothing if that is something else, or is
  /// spelled against the rest of its column. A number may be infinite. 20240131 is a date as well as a number.
  std::optional<double> number(size_t column, std::string_view cell);
  std::optional<int64_t> integer(size_t column, std::string_view cell);
  /// The number as parse_double takes it: "-1234.50" for "(1.234,50 €)".
  std::optional<std::string> plain(size_t column, std::string_view cell);
  /// In days since 1970.
  std::optional<double> date(size_t column, std::string_view cell);

  /// The quick part of `number`: NaN unless the cell has only a sign, digits, the column's mark and an exponent.
  [[nodiscard]] double bare_number(size_t column, std::string_view cell) const {
    return parse_or_nan(cell, columns_[column].mark);
  }

  /// Why a reading gave nothing, and the remedy. It goes on from the cell: "is not a number. Mend ...".
  [[nodiscard]] std::string number_fault(size_t column, std::string_view cell) const;
  [[nodiscard]] std::string date_fault(size_t column, std::string_view cell) const;

  [[nodiscard]] bool has_doubts() const { return has_doubts_; }
  /// If a value of the column was guessed, a whole message that names the first one, its line and the key to set.
  [[nodiscard]] std::optional<std::string> doubt(size_t column) const;

 private:
  struct Column {
    char mark = 0;  // Until it is known, which lets only numbers without one count as bare.
    std::optional<size_t> order;
    std::string doubt;
  };

  void settle_mark(size_t column, std::string_view cell, Answers allowed);
  void settle_order(size_t column, std::string_view cell, const WrittenDate& date, Answers allowed);
  [[nodiscard]] std::string place(size_t column, std::string_view cell) const;

  const TableReader& table_;
  Options options_;
  std::vector<Column> columns_;
  Evidence marks_;
  Evidence orders_;
  bool has_doubts_ = false;
};

}  // namespace reckon
