#pragma once

#include <cstdint>
#include <vector>

namespace reckon::job {

/// Numbers that stand for all of a column's.
struct NumberSample {
  struct Entry {
    double number;
    int64_t weight;  ///< How many it stands for.
  };

  std::vector<Entry> entries;
  bool is_complete = true;  ///< The column has no other numbers.
};

/// At least one boundary, and fewer than `num_buckets`, that cut the numbers into about equally large groups. A number
/// that would fill a bucket gets one to itself. Each boundary lies well between two numbers, or above them all.
std::vector<float> quantile_boundaries(NumberSample sample, int64_t num_buckets);

}  // namespace reckon::job
