#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "base/random.h"
#include "reckon/data/csv.h"

namespace reckon {

/// Cuts the rows into runs of about 1 / fraction, and holds back one row of each at random. So the share is exact, and
/// a table that is sorted by its label has each class in both parts.
class RowSplit {
 public:
  explicit RowSplit(const Holdout& holdout)
      : parts_(holdout.fraction > 0 ? std::max<int64_t>(std::llround(holdout.fraction * kWhole), 1) : 0),
        random_(holdout.seed),
        reads_held_rows_(holdout.reads_held_rows) {}

  [[nodiscard]] bool is_split() const { return parts_ > 0; }
  /// `row` counts all the rows of the files, good or bad, from 0.
  [[nodiscard]] bool reads(int64_t row) const { return is_held(row) == reads_held_rows_; }

 private:
  static constexpr int64_t kWhole = 1'000'000;

  [[nodiscard]] int64_t start_of(int64_t run) const { return (run * kWhole + parts_ - 1) / parts_; }

  [[nodiscard]] bool is_held(int64_t row) const {
    if (!is_split()) return false;
    const int64_t run = row * parts_ / kWhole, start = start_of(run);
    return row - start == static_cast<int64_t>(random_.below(run, start_of(run + 1) - start));
  }

  int64_t parts_;  // In a million.
  RandomStream random_;
  bool reads_held_rows_;
};

}  // namespace reckon
