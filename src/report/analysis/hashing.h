// A hash cannot be undone, so what a bucket holds is found by hashing the table's values again.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "job/job.h"
#include "report/findings.h"

namespace reckon::report {

/// The values that some rows give each hash_bucket, keyed and crossed column of a model.
class HashedValues {
 public:
  HashedValues() = default;
  /// Reads no further than its bounds on time and memory allow.
  HashedValues(const job::Job& job, const job::Rows& rows);

  /// The worst first. A keyed column has none.
  [[nodiscard]] Hashing collisions() const;

  /// The commonest first. None for another column.
  [[nodiscard]] Names values_in(const std::string& column, int64_t bucket) const;

 private:
  struct Seen {
    int64_t bucket = 0;
    int64_t count = 0;
    std::string text;
  };
  struct Hashed {
    int64_t buckets = 0;
    std::unordered_map<uint64_t, Seen> values;  ///< By fingerprint.

    /// By bucket, and in each the commonest first.
    [[nodiscard]] std::vector<const Seen*> in_order(std::optional<int64_t> only_bucket = std::nullopt) const;
  };

  void add(const job::Job& job, const job::UsedColumn& column, const Nest& features);

  std::map<std::string, Hashed> columns_;
  int64_t rows_ = 0;
  int64_t occurrences_ = 0;
  int64_t distinct_ = 0;
  bool is_whole_ = true;
};

}  // namespace reckon::report
