#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "data/row_watcher.h"
#include "job/audit/checkup.h"
#include "job/audit/known_values.h"
#include "profile/sketches.h"

namespace reckon::job {

/// Counts how common a fault is, and finds the run of rows in which the bad ones most outnumber the good.
class FaultCount {
 public:
  /// Of a row that stands for `weight` rows, `bad` out of `all` values have the fault.
  void add(int64_t bad, int64_t all, int64_t weight, const TableReader& table);
  [[nodiscard]] FaultShare result() const;

 private:
  struct Run {
    int64_t lead = 0;  // Of the bad rows over the good.
    double bad = 0;
    double all = 0;
    std::string path;
    int64_t line = 0;
  };

  double bad_ = 0;
  double all_ = 0;
  Run run_;
  Run worst_;
};

/// Where the values of one of a table's fields are in a WatchedRow.
struct FeaturePlace {
  const CsvField* field = nullptr;
  size_t value = 0;
  size_t reading = 0;  ///< For the decoder, which has one for each of the feature's sources.
  int64_t element = 0;
};

/// Follows one field of a table through the features that are made of it.
class FieldWatch {
 public:
  /// It keeps pointers into `known`.
  FieldWatch(std::string name, const std::vector<FeaturePlace>& places, const KnownByFeature& known, bool is_text);

  void see(const WatchedRow& row, int64_t weight);
  /// For a RowSample.
  [[nodiscard]] double mark(const WatchedRow& row) const;
  [[nodiscard]] bool has_order() const { return has_order_; }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] FieldShares result() const;

 private:
  void choose_example(FieldShares& shares) const;

  std::string name_;
  bool is_text_;
  size_t value_ = 0;  // These three are of the place that is most like a number.
  size_t reading_ = 0;
  int64_t element_ = 0;
  bool has_order_ = false;

  FaultCount missing_;

  const KnownValues* known_ = nullptr;
  size_t known_value_ = 0;
  std::vector<uint64_t> known_hashes_;  // Sorted.
  FaultCount unknown_;
  profile::TermCounts unknown_terms_{64};
};

}  // namespace reckon::job
