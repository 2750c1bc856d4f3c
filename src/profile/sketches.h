// Summaries of a stream of values, in memory that does not grow with it. The same values in the same order give the
// same answers. A sketch takes its memory as it needs it, so an unused one costs next to nothing.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "base/fingerprint.h"
#include "base/random.h"

namespace reckon::profile {

/// What the sketches tell values apart by.
inline uint64_t hash_of(std::string_view term) { return fingerprint64(term); }
inline uint64_t hash_of(double number) { return RandomStream(0).bits(std::bit_cast<uint64_t>(number + 0.0)); }

/// Of finite numbers, by Welford's method.
class Moments {
 public:
  void add(double number) {
    const double step = number - mean_;
    mean_ += step / static_cast<double>(++count_);
    squares_ += step * (number - mean_);
    min_ = std::min(min_, number);
    max_ = std::max(max_, number);
  }

  [[nodiscard]] int64_t count() const { return count_; }
  [[nodiscard]] double mean() const { return mean_; }
  /// Of the numbers themselves: it divides by `count`.
  [[nodiscard]] double stddev() const { return count_ == 0 ? 0 : std::sqrt(squares_ / static_cast<double>(count_)); }
  [[nodiscard]] double min() const { return count_ == 0 ? 0 : min_; }
  [[nodiscard]] double max() const { return count_ == 0 ? 0 : max_; }

 private:
  int64_t count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
};

/// Exact up to `width` numbers. After that a rank is off by about 1 / `width` of the count, in whatever order they
/// come. Holds at most 12 * `width` numbers.
class Quantiles {
 public:
  explicit Quantiles(size_t width = 1024) : width_(width) {}

  /// Not NaN.
  void add(double number);

  [[nodiscard]] int64_t count() const { return count_; }
  /// The `parts` + 1 numbers that cut the stream into equal parts, from its least to its greatest. Each is one of the
  /// stream's, so they may repeat: cut `i` is the number at place `i` * count / `parts` in sorted order, from 0.
  /// Empty if the stream is.
  [[nodiscard]] std::vector<double> cuts(int64_t parts) const;

 private:
  void halve(size_t level);

  size_t width_;
  // A number of level `i` stands for `stride_` << `i` of the stream's.
  std::vector<std::vector<double>> levels_;
  int64_t stride_ = 1;
  int64_t next_taken_ = 0;  // The place in the stream of the next number to keep.
  int64_t count_ = 0;
  uint64_t draws_ = 0;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
};

template <class Value>
struct Counted {
  Value value;
  int64_t count = 0;
  bool is_cut = false;  ///< A long term, of which this is only the start.
};

/// Counts each value, until there are more than `capacity` of them. From then on it keeps the commonest: a count is
/// never too high and at most `error()` too low, and a value that came more often than `error()` is still there.
/// `View` is how a `Value` is passed.
template <class Value, class View>
class Counts {
 public:
  /// Of a term it keeps the first `longest` bytes, though all of them tell it from another.
  explicit Counts(size_t capacity, size_t longest = 256) : capacity_(capacity), longest_(longest) {}

  void add(View value) { add(value, hash_of(value), 1); }
  /// `hash` is `hash_of(value)`.
  void add(View value, uint64_t hash, int64_t times);

  [[nodiscard]] bool contains(uint64_t hash) const { return !slots_.empty() && slots_[slot_of(hash)] != 0; }
  [[nodiscard]] int64_t total() const { return total_; }
  /// The values that it holds.
  [[nodiscard]] size_t size() const { return entries_.size(); }
  [[nodiscard]] bool is_exact() const { return error_ == 0; }
  /// At most 2 * `total` / `capacity`.
  [[nodiscard]] int64_t error() const { return error_; }
  /// First the commonest, and of equally common ones the least.
  [[nodiscard]] std::vector<Counted<Value>> commonest(size_t limit = std::numeric_limits<size_t>::max()) const;

 private:
  struct Entry {
    uint64_t hash;
    int64_t missed;  // How often it may have come before it was given its place.
    Counted<Value> counted;
  };

  [[nodiscard]] size_t slot_of(uint64_t hash) const;
  void drop_rare_half();
  void index(size_t slots);

  size_t capacity_;
  size_t longest_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> slots_;  // An entry's place plus 1, or 0.
  int64_t total_ = 0;
  int64_t error_ = 0;
};

using TermCounts = Counts<std::string, std::string_view>;
using NumberCounts = Counts<double, double>;

/// Counts distinct values: exactly up to `capacity`, and then within about 1.2 / sqrt(`capacity`), from those whose
/// hashes are least. The order of the values does not matter.
class DistinctCount {
 public:
  explicit DistinctCount(size_t capacity = 4096) : capacity_(capacity) {}

  /// Takes `hash_of` a value.
  void add(uint64_t hash) {
    if (hash <= limit_) insert(hash);
  }

  [[nodiscard]] bool is_exact() const { return limit_ == std::numeric_limits<uint64_t>::max(); }
  [[nodiscard]] int64_t distinct() const { return scaled(size_); }
  /// Those of them that came more than once.
  [[nodiscard]] int64_t repeated() const;

 private:
  void insert(uint64_t hash);
  uint64_t& slot_of(uint64_t hash);
  void refill(size_t slots);
  [[nodiscard]] int64_t scaled(size_t kept) const;

  size_t capacity_;
  std::vector<uint64_t> slots_;  // A hash, whose last two bits say whether it came once, and twice.
  size_t size_ = 0;
  uint64_t limit_ = std::numeric_limits<uint64_t>::max();
};

}  // namespace reckon::profile
