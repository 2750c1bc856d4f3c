// One node for a chain of element-wise ops and sums, which it computes a few rows at a time. A row is the last axis.
#pragma once

#include <vector>

#include "graph/op.h"
#include "kernels/tiles.h"

namespace reckon {

/// What an op does in a loop.
struct LoopRole {
  enum Kind {
    kElementwise,  ///< With broadcasting. An op of many operands applies `op` from left to right.
    kSoftmax,
    kView,  ///< Gives the same elements another shape, with the same rows.
    kBroadcast,
    kRowSum,
    kColumnSum,  ///< Or the sum of everything. It is not known until the loop ends.
  };

  Kind kind = kElementwise;
  kernels::TileOp op = kernels::TileOp::kCopy;
  size_t reads = 1;  ///< How many inputs, from the first, are read for their elements.

  [[nodiscard]] bool is_sum() const { return kind == kRowSum || kind == kColumnSum; }
  /// Whether the result's shape does not follow from those of the operands.
  [[nodiscard]] bool needs_outline() const { return kind != kElementwise && kind != kSoftmax; }
};

/// Values are numbered: first the loop's inputs, and then its members' results.
struct LoopBody : AttrObject {
  struct Member {
    NodePtr node;  ///< Without its edges.
    LoopRole role;
    std::vector<size_t> operands;
    size_t outline = 0;  ///< If the role needs one, the input that has the result's shape.
  };

  size_t inputs = 0;
  std::vector<Member> members;  ///< Each after its operands.
  std::vector<size_t> results;
};

/// Has its LoopBody in the attribute "body". If the real shapes do not make one loop, as when an unknown size turns out
/// to be 1 and broadcasts, it runs the members' own kernels.
extern const OpDef kFusedLoop;

/// A copy of `node` that keeps nothing else alive.
NodePtr without_edges(const Node& node);

}  // namespace reckon
