// Divides a job's rows among its trainers, so that each row is trained once an epoch. Every trainer has the same
// pipeline, and its Pass says which share it reads.
//
// Shares that are in step all read the whole stream, shuffled and repeated, and are dealt one row of each round of N.
// So their batches together are the one that a single trainer would get, and after a step each has that trainer's
// position. Other shares have their own rows of the table, and never decode the rest.
//
// Any share can go on from a single trainer's position. The rest of that epoch is dealt in rounds.
#pragma once

#include <cstdint>
#include <optional>

#include "data/stage.h"

namespace reckon {

/// `rows.repeat(epochs)`, or a share of that. `rows` is a table, perhaps shuffled.
Dataset repeat_in_shares(const Dataset& rows, std::optional<int64_t> epochs);

/// The share that a table's row falls to, if they are not in step. Each round of `count` rows starts at another share,
/// or a table whose labels alternate would give each of two trainers one class.
inline int64_t owner_of_row(int64_t row, int64_t count) {
  const uint64_t turn = static_cast<uint64_t>(row / count) * 0x9E3779B97F4A7C15 >> 33;
  return (row + static_cast<int64_t>(turn)) % count;
}

/// How far a share has got.
struct OpenEpoch {
  int64_t number = 0;  ///< The first that it has not finished, from 0.
  bool is_begun = false;
};

/// What planning the shares needs of the cursor that makes them.
class SharedEpochs {
 public:
  /// Right after `restore`, and the cursor must be rewound afterwards. Nothing for a share that has no rows at all.
  virtual std::optional<OpenEpoch> find_open_epoch() = 0;
  /// Right after `rewind`.
  virtual void skip_to(int64_t epoch) = 0;

 protected:
  ~SharedEpochs() = default;
};

}  // namespace reckon
