#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "data/csv_decoder.h"
#include "reckon/data/csv.h"

namespace reckon {

struct WatchedRow {
  int64_t number;  ///< Among the good rows of a pass, from 0.
  const TableReader& table;
  const CsvDecoder& decoder;
  const CsvOptions& options;  ///< With the fields in the order of `values`.
  const Values& values;       ///< One for each field, and then the splits of one that is ragged.
};

/// Is shown some rows of a table as they are read. Each of the others costs one comparison, and as the row that is due
/// only moves on, so do all those of a second pass. It may be called on any thread, by several passes at once.
class RowWatcher {
 public:
  virtual ~RowWatcher() = default;

  [[nodiscard]] bool is_due(int64_t row) const { return row >= due_.load(std::memory_order_relaxed); }
  virtual void see(const WatchedRow& row) = 0;
  virtual void end_pass() = 0;

 protected:
  void wait_for(int64_t row) { due_.store(row, std::memory_order_relaxed); }

 private:
  std::atomic<int64_t> due_ = 0;
};

/// `watcher` may be null.
Dataset csv_dataset(const std::vector<std::string>& patterns, const CsvOptions& options,
                    std::shared_ptr<RowWatcher> watcher);

}  // namespace reckon
