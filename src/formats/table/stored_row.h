// Values that a file stores as such, spelled as the cells that a CSV file of the same row would have.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/table/rows.h"

namespace reckon {

/// One value, or the items of a list. An empty text is a missing one.
class StoredCell {
 public:
  void clear();
  /// Without the spaces around it, as an export takes it too.
  void add(std::string_view text);
  /// The shortest text that reads back as the same value. NaN is missing.
  void add(float number);
  void add(double number);
  void add(int64_t number);
  void add(uint64_t number);

 private:
  friend class StoredRow;

  template <class Number>
  void add_number(Number number);

  std::string text_;
  std::vector<size_t> ends_;
  std::vector<std::string_view> items_;
};

class StoredRow {
 public:
  explicit StoredRow(size_t fields = 0) : stored_(fields), cells_(fields), items_(fields) {}

  StoredCell& operator[](size_t field) { return stored_[field]; }

  /// Takes in the cells of the fields in `read`. One with several values is a list, whatever `fields` say.
  TableRows::Row finish(std::span<const size_t> read, std::span<const TableRows::Field> fields);

 private:
  std::vector<StoredCell> stored_;
  std::vector<std::string_view> cells_;
  std::vector<std::span<const std::string_view>> items_;
};

/// Copies the rows that `next` gives, until there are as many as TableReader::first_rows has.
std::vector<std::vector<std::string>> copy_first_rows(FunctionRef<std::optional<TableRows::Row>()> next);

/// The places of the fields whose cells the caller needs.
std::vector<size_t> fields_to_read(std::span<const TableRows::Field> fields, const TableReader::Options& options);

}  // namespace reckon
