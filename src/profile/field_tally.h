#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/cells/words.h"
#include "profile/value_tally.h"

namespace reckon::profile {

/// One file, and what is needed to read its values.
class FileReading {
 public:
  /// Borrows both.
  FileReading(const TableReader& table, const CsvOptions& options, bool notices);

  /// For whole cells, or for the items between `separator`s.
  Origin origin(size_t column, char separator = 0);

  const TableReader& table;
  const MissingValues missing;
  Tokenizer tokenizer;

 private:
  Spellings::Options options_;
  Spellings of_cells_;
  std::map<char, Spellings> of_items_;
};

/// The cells of one field, counted whole and at the same time as lists and as words. Until a cell has the separator,
/// its lists are just the cells. So each such way starts there, as a copy, and ends if it then has nothing to split.
class FieldTally {
 public:
  struct Rules {
    std::optional<CellType> type;
    std::optional<char> separator;
    std::map<std::string, std::string, std::less<>> replace;
    bool is_label = false;
  };

  /// A cell as a number, if it is one, a date or a boolean; and as a term, by its hash. Each is NaN if it is not.
  struct Marks {
    double number = NAN;
    double term = NAN;
  };

  FieldTally(std::string name, Rules rules, size_t capacity);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view replaced(std::string_view text) const;

  /// Takes the cell of the current row.
  Marks add(FileReading& file, size_t column);
  /// At the end of each file.
  void collect_doubts(FileReading& file, size_t column);

  [[nodiscard]] Field describe(int64_t rows) const;

 private:
  struct Way {
    char separator;  // Or kWords.
    ValueTally values;
    DistinctCount firsts;  // The values that start a cell, and those that come later in one.
    DistinctCount laters;
    int64_t start = 0;   // The count of cells before it.
    int64_t splits = 0;  // Cells with several values, unless as a whole they are a number or a date.
    int64_t fewest = std::numeric_limits<int64_t>::max();
    int64_t most = 0;
    bool is_certain = false;
    std::optional<std::string> doubt;
  };

  void start_ways(std::string_view cell, bool is_stored_list);
  Way& start_way(char separator);
  void end_useless_ways();
  std::span<const std::string_view> split(char separator, std::string_view cell, FileReading& file, size_t column);
  void add_to(Way& way, std::span<const std::string_view> items, const Origin& origin);
  [[nodiscard]] bool is_list(const Way& way) const;
  [[nodiscard]] bool is_text(const Way& way) const;
  [[nodiscard]] const Way* choose_way() const;

  std::string name_;
  Rules rules_;
  size_t capacity_;
  ValueTally cells_;
  std::optional<std::string> doubt_;
  std::vector<Way> ways_;
  std::string ruled_out_;  // Separators that have turned out to lie between clauses.
  std::vector<std::string_view> items_;
};

}  // namespace reckon::profile
