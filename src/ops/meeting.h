// Where the replicas of a model meet. A marker node stands wherever each replica has a value of its own and all must go
// on with the same one. A strategy replaces it with a node that calls `combine`. Left alone, it is the identity.
#pragma once

#include <span>
#include <vector>

#include "graph/op.h"

namespace reckon {

/// Both have a result for each input. Input 0 is the replica's number of rows, an int64 scalar.
extern const OpDef kMeetGradients;  ///< Dense gradients, the ids and rows of sparse ones, and their weights.
extern const OpDef kMeetValues;     ///< All else: the loss, a metric's amounts, a moving average's update.

inline bool is_meeting(const Node& node) { return node.is(kMeetGradients) || node.is(kMeetValues); }

/// How the replicas' values for one input of a marker become one.
struct MeetingPart {
  static constexpr int64_t kUnweighted = -1;

  bool is_rows = false;  ///< They are joined along their first axis. Otherwise they are added up.
  /// The input that holds the replica's weight. Each value is first scaled by its replica's share of all the weight.
  int64_t weight = kUnweighted;

  void fields(auto&& f) { f(is_rows, weight); }
  bool operator==(const MeetingPart&) const = default;
};

using MeetingParts = std::vector<MeetingPart>;

/// Of a marker, or of a node that was given its attributes.
MeetingParts parts_of(const Attrs& attrs);

/// Sets `results`, whose buffers it reuses, to what a marker gives, from its inputs in each replica. Sums run in the
/// order of `replicas`. One without rows takes no part, unless none has any. Where there is no sum or mean, as of
/// strings, the first replica's value stands. The results can be combined again with those of other replicas.
/// Throws InvalidArgument for values that do not fit the parts or each other.
void combine(std::span<const MeetingPart> parts, std::span<const Values> replicas, Values& results);

/// `combine` as an op, for the replicas of one process: (the marker's inputs in each in turn), with its attributes.
extern const OpDef kCombineReplicas;

/// Collects the inputs of a marker. Each `add` returns the place of its result.
class Meeting {
 public:
  explicit Meeting(const Tensor& rows) : inputs_{rows}, parts_(1) {}

  /// Without a weight it is a sum.
  size_t add(const Tensor& value, const Tensor& weight = {}) { return append(value, /*is_rows=*/false, weight); }
  size_t add_rows(const Tensor& rows, const Tensor& weight = {}) { return append(rows, /*is_rows=*/true, weight); }

  [[nodiscard]] const Tensor& rows() const { return inputs_[0]; }
  /// Makes the marker, and returns its results.
  [[nodiscard]] Tensors hold(const OpDef& marker) const;

 private:
  size_t append(const Tensor& value, bool is_rows, const Tensor& weight);

  Tensors inputs_;
  MeetingParts parts_;
};

}  // namespace reckon
