#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "reckon/formats/table_layout.h"

namespace reckon {

class TableRows;

/// Streams the rows of one table as cells of text, in memory that does not grow with the rows. The file is delimited
/// text, Parquet, or a TFRecord file of Examples.
class TableReader {
 public:
  struct Options {
    TableLayout layout;
    /// Fields that the caller is going to read. They tell a header from a title line above it.
    std::vector<std::string> wanted;
    /// With `layout.names`: a field that the rows may lack, as a file to predict from lacks the label.
    std::string optional_name;
    /// Whether to log notices. A file that is read once per epoch gives them the first time only.
    bool notices = true;
    /// Whether a full row of empty fields is a row, as it is to predict from. Those at the end of the file never are:
    /// spreadsheets leave them there.
    bool keeps_empty_rows = false;
    /// Without `layout.names`: whether a first row that is just like the others is data, in fields named "column_1",
    /// "column_2" and so on.
    bool may_lack_header = false;
    /// Whether the cells of other fields may be left empty. Otherwise a TFRecord file is read through for its names.
    bool reads_only_wanted = false;
  };

  /// Where the next row starts.
  struct Position {
    int64_t offset = 0;
    int64_t line = 0;
  };

  /// Finds the format, the fields and the first row. Throws NotFound, IoError, DataLoss or InvalidArgument.
  TableReader(std::string path, const Options& options);
  ~TableReader();

  [[nodiscard]] const std::string& path() const { return path_; }
  /// One for each cell of a row. Empty for an empty file without `layout.names`. An unnamed index has the name "",
  /// another unnamed field is "column_3", and those of one name "x" are "x_1" and "x_2".
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// The index of the field called `name`. Throws InvalidArgument if two fields are.
  [[nodiscard]] std::optional<size_t> find(std::string_view name) const;
  /// Nothing unless the file is delimited text.
  [[nodiscard]] std::optional<char> delimiter() const;
  /// Whether the file stores the field as lists, as Parquet and TFRecord files can.
  [[nodiscard]] bool is_list(size_t field) const;
  /// Whether it stores the field, or its items, as numbers, booleans or dates. Those are spelled "-1234.5", "true" and
  /// "2024-01-31 23:59:00", whatever the fields of text have.
  [[nodiscard]] bool is_typed(size_t field) const;
  /// Whether the field is a wanted feature that no Example has. Its cells are empty.
  [[nodiscard]] bool is_absent(size_t field) const;
  /// A copy of the first good rows, to see how the file spells its values: up to 1,000, or about 128 KiB. It is the
  /// same wherever the reader is, and a pipe has it too.
  [[nodiscard]] const std::vector<std::vector<std::string>>& first_rows() const;
  /// A guess from the size of the file and of its first rows. Nothing for a pipe.
  [[nodiscard]] std::optional<double> estimated_rows() const;

  /// Moves to the next row, or returns false at the end. Throws InvalidArgument for a malformed row, such as one with
  /// too few cells; calling again goes on with the row after it.
  bool next();
  /// The row's cells, trimmed and unquoted. Valid until `next`.
  [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }
  /// The items of a cell that is stored as a list, and otherwise none. The cell has them joined by "|", but an item may
  /// hold that too. Valid until `next`.
  [[nodiscard]] std::span<const std::string_view> items(size_t field) const {
    return items_.empty() ? std::span<const std::string_view>() : items_[field];
  }
  /// The line on which the row starts, from 1. In a file without lines, the number of the row.
  [[nodiscard]] int64_t line() const;

  [[nodiscard]] Position position() const;
  /// Goes to a position that a reader of the same file gave.
  void seek(const Position& position);
  /// Another reader of the file, at its first row and without notices. Null for a pipe.
  [[nodiscard]] std::unique_ptr<TableReader> reopen() const;

 private:
  std::string path_;
  Options options_;
  std::unique_ptr<TableRows> rows_;
  std::vector<std::string> names_;
  std::set<std::pair<std::string, size_t>> by_folded_name_;  // A field is here by its own name and by its distinct one.
  std::span<const std::string_view> cells_;
  std::span<const std::span<const std::string_view>> items_;
};

/// By the file's first bytes, which a pipe would lose. Whatever is neither of the others counts as text.
TableFormat table_format(const std::string& path);

}  // namespace reckon
