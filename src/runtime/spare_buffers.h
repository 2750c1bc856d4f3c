#pragma once

#include <vector>

#include "graph/op.h"

namespace reckon {

/// The large buffers of one plan that no later step reads. A step takes the one that came free last, which is likely
/// still in the cache, and the plan needs only as much memory as is in use at one time.
class SpareBuffers {
 public:
  /// A result that gives its buffer back after its last use.
  struct Borrower {
    Slot* slot;
    int64_t size = 0;  ///< The largest that it has given back.
  };

  static bool may_borrow(const Node& node, int result);

  /// Before the result's kernel runs.
  void lend(const Borrower& borrower) {
    if (borrower.size > 0) find_for(borrower);
  }
  /// After its last use, and before its slot is released.
  void take_back(Borrower& borrower) {
    if (borrower.slot->borrowed) {
      borrower.size = 0;
    } else if (borrower.size > 0 || borrower.slot->value.size() >= kLeastSize) {
      keep(borrower);
    }
  }
  /// Frees those that nobody has wanted since the last call.
  void end_run();

 private:
  static constexpr int64_t kLeastSize = 1 << 16;

  struct Spare {
    Value value;
    int64_t size;
    bool is_recent = true;
  };

  void find_for(const Borrower& borrower);
  void keep(Borrower& borrower);

  std::vector<Spare> spares_;  // The newest is last.
};

}  // namespace reckon
