#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "reckon/graph/nest.h"

namespace reckon::report {

struct RowPlace {
  size_t batch;
  int64_t row;
};

/// A batch of those rows. The `batches` have one structure, of maps, tensors and ragged tensors.
Nest take_rows(std::span<const Nest> batches, std::span<const RowPlace> rows);

/// The bytes that a batch's tensors hold.
int64_t bytes_of(const Nest& batch);

/// A uniform sample of the rows of any number of batches, the same in each run, in bounded memory.
///
/// Each row draws a ticket, and those below a bar are kept. The bar drops whenever that makes too many.
class RowSample {
 public:
  RowSample(size_t most_rows, int64_t most_bytes) : most_rows_(most_rows), most_bytes_(most_bytes) {}

  void add(const Nest& batch, int64_t rows);

  /// One batch, in random order, so that its first rows are a sample too. Something must have been added.
  [[nodiscard]] Nest rows();

 private:
  struct Kept {
    uint64_t ticket;
    RowPlace place;
  };

  void compact();

  size_t most_rows_;
  int64_t most_bytes_;
  uint64_t seen_ = 0;
  uint64_t bar_ = UINT64_MAX;
  int64_t bytes_ = 0;
  std::vector<Nest> batches_;
  std::vector<Kept> kept_;
};

}  // namespace reckon::report
