// Many ops, of gradients above all, take a tensor only for its shape. That would make a loop store the tensor, so they
// get its outline instead: a value with that shape and no elements, worked out from the shapes that went into it.
#pragma once

#include <unordered_map>

#include "runtime/loops/candidates.h"

namespace reckon {

class Outlines {
 public:
  /// Changes `nodes`, of which each comes after its inputs, so that none takes a candidate only for its shape.
  Outlines(const std::vector<NodePtr>& nodes, const LoopCandidates& candidates);

  /// Depends on no candidate directly. A tensor that is no candidate's is its own outline.
  [[nodiscard]] Tensor of(const Tensor& tensor) const;

 private:
  [[nodiscard]] Tensor derive(const Node& node, const LoopRole& role) const;

  const LoopCandidates& candidates_;
  std::unordered_map<const Node*, Tensor> outlines_;
};

}  // namespace reckon
