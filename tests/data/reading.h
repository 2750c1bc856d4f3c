#pragma once

#include <string>
#include <vector>

#include "data/read_ahead.h"
#include "support/tensors.h"

namespace reckon {

/// The numbers in all the tensors of all the elements.
std::vector<int64_t> all_numbers(const Dataset& dataset);
/// Each element as it prints.
std::vector<std::string> all_printed(const Dataset& dataset);

/// A dataset as a session reads it.
class Reader {
 public:
  explicit Reader(const Dataset& dataset, const SessionOptions& options = {});

  ReadAhead& stream();
  std::vector<int64_t> read(int64_t elements = 1'000'000);

 private:
  Graph graph_;
  Session session_;
  Nest next_;
};

/// Checks that a new session goes on from each position as if the first had never stopped. Returns the size of the
/// longest position.
size_t expect_exact_resumes(const Dataset& dataset);

/// Sets the number of threads while it lives.
class Threads {
 public:
  explicit Threads(int count) { set_num_threads(count); }
  ~Threads() { set_num_threads(before_); }

 private:
  int before_ = num_threads();
};

}  // namespace reckon
