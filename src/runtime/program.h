#pragma once

#include <map>
#include <optional>
#include <unordered_set>
#include <vector>

#include "base/function_ref.h"
#include "graph/op.h"
#include "graph/tensor_map.h"
#include "reckon/graph/graph.h"

namespace reckon {

/// A private copy of the part of a graph that some fetches need: what passes rewrite and a Plan runs. Whatever the
/// fetches no longer reach is gone, so no pass has to delete anything.
class Program {
 public:
  Program(const Tensors& fetches, const Tensors& feeds);

  [[nodiscard]] const Tensors& fetches() const { return fetches_; }
  /// Placeholders, one for each tensor that is fed.
  [[nodiscard]] const Tensors& feeds() const { return feeds_; }
  /// Each after its inputs.
  [[nodiscard]] std::vector<NodePtr> nodes() const;
  /// The nodes that depend, however indirectly, on one for which `is_source` is true.
  [[nodiscard]] std::unordered_set<const Node*> descendants(FunctionRef<bool(const Node&)> is_source) const;

  /// Calls `rule` for each node, inputs first. If it returns tensors, which it may make with the usual op functions,
  /// those that are defined replace the node's results.
  void rewrite(FunctionRef<std::optional<Tensors>(const NodePtr&)> rule);
  /// Fetches what `rule` makes of each fetch instead.
  void replace_fetches(FunctionRef<Tensor(const Tensor&)> rule);
  /// For a rule: whether exactly one edge or fetch uses the tensor.
  [[nodiscard]] bool has_one_use(const Tensor& tensor) const;

 private:
  Graph scratch_;
  Tensors feeds_;
  Tensors fetches_;
  TensorMap<int> uses_;
};

}  // namespace reckon
