#pragma once

namespace reckon {

/// The rewrites that make a graph fast. None changes an update rule, or a result beyond rounding. Switch one off to
/// see what it gains, or to rule it out when hunting a fault.
struct Passes {
  bool fold_constants = true;    ///< Computes what depends on constants alone just once.
  bool merge_duplicates = true;  ///< Computes equal nodes just once.
  bool fuse_dense = true;        ///< Does a dense layer's bias and ReLU inside its product, forward and backward.
  bool pack_lookups = true;      ///< Joins a model's look-ups into one gather, and their updates into one update.
  bool work_ahead = true;        ///< Moves what depends on the input alone to the thread that reads it.
  bool fuse_loops = true;        ///< Does chains of element-wise ops and sums on large tensors a few rows at a time.

  static constexpr Passes none() { return {false, false, false, false, false, false}; }
};

}  // namespace reckon
