#pragma once

#include <span>

#include "tensor/value.h"

namespace reckon::keyed {

/// Counts the keys that have no row. It never counts one too high, and is exact until it is full. Then it halves all
/// counts, which forgets the keys that were met once.
///
/// It is a view of an int64 vector: the number of keys, and then cells for linear probing. A cell has the upper 48 bits
/// of a key's hash, and below them its count. An empty vector is an empty room.
class WaitingRoom {
 public:
  /// The most that it takes beside a table of this capacity.
  static constexpr int64_t bytes_for(int64_t capacity) { return (1 + cells_for(capacity)) * int64_t{sizeof(uint64_t)}; }

  /// Empties one that was made for a larger table.
  WaitingRoom(Value& stored, int64_t capacity);

  [[nodiscard]] bool is_empty() const { return cells_.empty() || *occupied_ == 0; }
  /// Grows, as far as it may, so that this many more keys fit. That has to come before they arrive.
  void expect(int64_t keys);
  void prefetch(int64_t key) const;

  struct Seat {
    size_t cell;
    int64_t count;
  };
  Seat arrive(int64_t key, int64_t times);
  /// For the seat of the last to arrive.
  void leave(const Seat& seat);
  void halve_counts();

 private:
  static constexpr int64_t kFewestCells = 256;
  static constexpr int64_t cells_for(int64_t capacity) { return 2 * capacity + kFewestCells; }

  void view();
  /// The cell that has this hash, or else the empty one where it belongs.
  [[nodiscard]] size_t find(uint64_t hash) const;
  void put(uint64_t cell);

  Value& stored_;
  int64_t most_cells_;
  int64_t* occupied_ = nullptr;
  std::span<uint64_t> cells_;
};

}  // namespace reckon::keyed
