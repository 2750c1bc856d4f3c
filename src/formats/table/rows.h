// What each format of tables does for TableReader, whose header has the contract.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/compressed_file.h"
#include "formats/table_reader.h"

namespace reckon {

inline constexpr size_t kFirstRows = 1000;
inline constexpr size_t kFirstBytes = 128 << 10;

class TableRows {
 public:
  struct Field {
    std::string name;  ///< As the file has it.
    bool is_list = false;
    bool is_typed = false;
    bool is_absent = false;
    bool is_index = false;  ///< Its name is not one that a person gave it.
  };

  /// Known once the file is open.
  struct Facts {
    std::vector<Field> fields;
    std::vector<std::vector<std::string>> first_rows;
    std::optional<char> delimiter;
    std::optional<double> estimated_rows;
  };

  struct Row {
    std::span<const std::string_view> cells;
    std::span<const std::span<const std::string_view>> items;  ///< For each field, or none at all.
  };

  virtual ~TableRows() = default;

  [[nodiscard]] const Facts& facts() const { return facts_; }
  [[nodiscard]] int64_t line() const { return line_; }
  virtual std::optional<Row> next() = 0;
  [[nodiscard]] virtual TableReader::Position position() const = 0;
  virtual void seek(const TableReader::Position& position) = 0;

 protected:
  Facts facts_;
  int64_t line_ = 0;
};

/// At its start, and unpacked if it is compressed.
std::unique_ptr<ByteReader> open_table_bytes(std::string path);

/// Moves to `offset`, by opening the file again if that lies behind. Throws FailedPrecondition if it lies past the end.
void seek_table_bytes(std::unique_ptr<ByteReader>& file, int64_t offset);

[[noreturn]] void refuse_shorter_table(const std::string& path);

/// Each takes a file that is at its start.
std::unique_ptr<TableRows> open_text_rows(std::unique_ptr<ByteReader> file, const TableReader::Options& options);
std::unique_ptr<TableRows> open_example_rows(std::unique_ptr<ByteReader> file, const TableReader::Options& options);
std::unique_ptr<TableRows> open_parquet_rows(std::unique_ptr<ByteReader> file, const TableReader::Options& options);

}  // namespace reckon
