// What the module in src/parquet/ does for the library. Arrow takes longer to load than all the rest, so that module is
// loaded only once a Parquet file turns up, and a build may lack it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/table/stored_row.h"

namespace reckon {

/// Throws DataLoss for a file that Arrow cannot read.
class ParquetFile {
 public:
  struct Column {
    TableRows::Field field;
    std::string unreadable_type;  ///< Its name, if its values make no cells.
  };

  virtual ~ParquetFile() = default;

  [[nodiscard]] virtual std::vector<Column> columns() const = 0;
  [[nodiscard]] virtual int64_t rows() const = 0;
  /// Goes on from the row with that index, and reads only these columns.
  virtual void start(std::span<const size_t> columns, int64_t row) = 0;
  /// Fills their cells. There must be a row left.
  virtual void read(StoredRow& row) = 0;
};

/// The module's entry. The caller owns the result. Errors call the file `name`.
extern "C" ParquetFile* reckon_open_parquet(const char* path, const char* name);

}  // namespace reckon
