// What differs from replica to replica, and how one process would have got such a value from the whole batch.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "ops/meeting.h"

namespace reckon {

/// One term of a value that is a sum. The terms of `reduce_sum(errors) + penalty` meet differently: the replicas'
/// errors add up, and the penalty counts once.
struct Term {
  enum class Kind {
    kSame,      ///< In every replica, so it need not meet.
    kSum,       ///< Over the rows.
    kMean,      ///< Over the rows or their elements. Also all that is none of the others.
    kWeighted,  ///< A sum, divided by the sum of its weights.
  };

  Kind kind;
  Tensor value;
  Tensor divisor;        ///< Of a mean. Not defined where the rows stand for it.
  int64_t summands = 0;  ///< Of a sum, if its shape tells.

  /// For Meeting::add.
  [[nodiscard]] Tensor weight(const Tensor& rows) const {
    return kind == Kind::kSum || divisor.defined() ? divisor : rows;
  }
};

using Terms = std::vector<Term>;

class Variation {
 public:
  /// Replicas differ in their shares of the batch, and in other input too unless they are mirrors in one process.
  /// `draws_apart` says of a node whether each has its own random numbers there.
  Variation(bool is_among_mirrors, std::function<bool(const Node&)> draws_apart)
      : is_among_mirrors_(is_among_mirrors), draws_apart_(std::move(draws_apart)) {}

  /// Whether it depends on the input, or on such random numbers, other than through a meeting.
  bool varies(const Tensor& tensor) { return facts_of(tensor).varies; }
  /// Whether it also has elements for each row, as opposed to a summary of them.
  bool has_rows(const Tensor& tensor);

  /// They add up to `tensor`, and no two meet in the same way. If there are several, it builds their nodes.
  Terms terms_of(const Tensor& tensor);

  /// `tensor` as one process would have it, given the replica's number of rows.
  Tensor met(const Tensor& tensor, const Tensor& rows);

 private:
  struct Facts {
    NodePtr node;  // Keeps the key from being another's address.
    bool varies = false;
    bool carries_rows = false;
  };

  const Facts& facts_of(const Tensor& tensor);
  void learn(const NodePtr& node);
  bool sums_rows(const Node& node);
  bool is_normalized(const Tensor& tensor);
  std::optional<Term> as_mean(const Tensor& quotient, const Term& sum);
  Terms distribute(const Tensor& tensor, std::vector<Terms> operands);

  bool is_among_mirrors_;
  std::function<bool(const Node&)> draws_apart_;
  std::unordered_map<const Node*, Facts> facts_;
  int64_t known_rows_ = Shape::kUnknown;
};

/// Whether the node's kernel uses random numbers, as a branch or loop may.
bool may_draw(const Node& node);

}  // namespace reckon
