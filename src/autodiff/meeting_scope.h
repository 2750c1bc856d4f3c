#pragma once

#include "autodiff/variation.h"
#include "reckon/autodiff/gradients.h"
#include "reckon/graph/graph.h"

namespace reckon {

/// While it lives, the graph that this thread builds is one replica's, and its gradients are those that one process
/// would get from the batches of all replicas. Those of variables pass through one kMeetGradients marker, so clipping
/// and all that follows see the combined gradient.
class MeetingScope {
 public:
  /// `rows` is the number in the replica's batch, an int64 scalar.
  explicit MeetingScope(Tensor rows);
  ~MeetingScope();
  MeetingScope(const MeetingScope&) = delete;
  MeetingScope& operator=(const MeetingScope&) = delete;

  /// Null unless its graph, or a function within that, is being built.
  static MeetingScope* current();

  Gradients gradients(const Tensor& y, const Variables& variables);
  /// One for a tensor that is the replica's own, such as its input, stays there.
  Tensors gradients(const Tensor& y, const Tensors& xs);

  // These leave alone what is the same in all replicas, and what is inside a branch or loop.

  /// A summary of the rows, such as the loss, for those of all replicas.
  Tensor met(const Tensor& summary);
  /// The sums over the replicas.
  Tensors summed(const Tensors& amounts);
  /// With the rows of all replicas in those that have rows.
  Tensors joined(Tensors tensors);

 private:
  [[nodiscard]] bool is_in_own_graph() const;
  Terms terms_to_differentiate(const Tensor& y);

  Graph graph_;
  Tensor rows_;
  Variation variation_;
  MeetingScope* outer_;
};

}  // namespace reckon
