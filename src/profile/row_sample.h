#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace reckon::profile {

/// A term as a sample holds it, from its hash.
inline double mark_of(uint64_t hash) { return static_cast<double>(hash >> 11); }

/// One field in the rows of a sample.
struct Series {
  std::vector<double> values;  ///< NaN where it is missing.
  bool has_order = false;      ///< Otherwise they are marks of terms.
};

/// Rows of numbers, one at random from each equal stretch of a stream, and also the first few with each of the first
/// few labels, so that a rare class is there. It holds a few thousand rows at most, and fewer the wider they are.
class RowSample {
 public:
  explicit RowSample(size_t width);

  /// `label` is NaN if there is none.
  void add(std::span<const double> row, double label);

  /// In the stream's order.
  [[nodiscard]] Series evenly(size_t column, bool has_order) const;
  /// Those, and then the ones that are there for their labels.
  [[nodiscard]] Series with_rare_labels(size_t column, bool has_order) const;

 private:
  struct Row {
    std::vector<double> values;
    bool is_early = false;  // For its label.
  };

  void halve();

  size_t capacity_;
  std::vector<Row> even_;
  std::vector<Row> early_;  // Those that are not, or no longer, among the even ones.
  std::map<double, size_t> labels_;
  int64_t count_ = 0;
  int64_t stride_ = 1;
  int64_t next_taken_ = 0;
  uint64_t draws_ = 0;
};

/// 0 if neighbours are no more alike than any two, as in a shuffled stream, and 1 if it is sorted.
double measure_orderliness(const Series& series);

}  // namespace reckon::profile
