#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reckon/formats/table_layout.h"

namespace reckon {

/// Streams the rows of one delimited text file, in memory that does not grow with the file.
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
  };

  /// Where the next row starts.
  struct Position {
    int64_t offset = 0;
    int64_t line = 0;
  };

  /// Finds the delimiter, the header and the first row. Throws NotFound, IoError or InvalidArgument.
  TableReader(std::string path, const Options& options);
  ~TableReader();

  [[nodiscard]] const std::string& path() const;
  /// One for each cell of a row. Empty for an empty file without `layout.names`.
  [[nodiscard]] const std::vector<std::string>& names() const;
  /// The index of the field called `name`. Throws InvalidArgument if two fields are.
  [[nodiscard]] std::optional<size_t> find(std::string_view name) const;

  /// Nothing unless the file is delimited text.
  [[nodiscard]] std::optional<char> delimiter() const;
  /// Whether the file stores the field as lists, as Parquet and TFRecord files can.
  [[nodiscard]] bool is_list(size_t field) const;
  /// Whether it stores the field, or its items, as numbers, booleans or dates. Those are spelled "-1234.5", "true" and
  /// "2024-01-31 23:59:00", whatever the fields of text have.
  [[nodiscard]] bool is_typed(size_t field) const;
  /// A copy of the first good rows, to see how the file spells its values: up to 1,000, or about 128 KiB. It is the
  /// same wherever the reader is, and a pipe has it too.
  [[nodiscard]] const std::vector<std::vector<std::string>>& first_rows() const;

  /// Moves to the next row, or returns false at the end. Throws InvalidArgument for a malformed row, such as one with
  /// too few cells; calling again goes on with the row after it.
  bool next();
  /// The row's cells, trimmed and unquoted. Valid until `next`.
  [[nodiscard]] std::span<const std::string_view> cells() const;
  /// The items of a cell that is stored as a list, and otherwise none. The cell has them joined by "|", but an item may
  /// hold that too. Valid until `next`.
  [[nodiscard]] std::span<const std::string_view> items(size_t field) const;
  /// The line on which the row starts, from 1.
  [[nodiscard]] int64_t line() const;

  [[nodiscard]] Position position() const;
  /// Goes to a position that a reader of the same file gave.
  void seek(const Position& position);
  /// Another reader of the file, at its first row and without notices. Null for a pipe.
  [[nodiscard]] std::unique_ptr<TableReader> reopen() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
  Options options_;
};

}  // namespace reckon
