// Which nodes can be members of a fused loop, and which edges can lie within one. Sizes that are not known yet are
// taken to match; the loop checks that when it runs.
#pragma once

#include <unordered_map>

#include "runtime/loops/fused_loop.h"

namespace reckon {

struct LoopCandidate {
  LoopRole role;
  bool is_per_row = false;  ///< It has one number for each row of its loop: a row sum, or a function of such.
  int64_t width = 0;        ///< Of the rows of its loop.
};

class LoopCandidates {
 public:
  /// Each node comes after its inputs.
  explicit LoopCandidates(const std::vector<NodePtr>& nodes);

  /// Null for a node that is none.
  [[nodiscard]] const LoopCandidate* find(const Node& node) const;
  /// Whether the node and that input can be computed in one loop.
  [[nodiscard]] bool joins(const Node& node, size_t input) const;

 private:
  void consider(const Node& node);

  std::unordered_map<const Node*, LoopCandidate> candidates_;
};

/// Whether neither shape is known to differ from the other, or to be broadcast to it.
bool may_be_same(const Shape& a, const Shape& b);

/// The product of the sizes that are known.
double known_elements(const Shape& shape);

}  // namespace reckon
