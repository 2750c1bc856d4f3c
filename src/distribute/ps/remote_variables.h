#pragma once

#include <map>
#include <optional>

#include "distribute/ps/link.h"

namespace reckon::distribute {

/// The variables of a graph as the servers hold them. It sends each access to its server, or cuts it up among all.
class RemoteVariables {
 public:
  /// The link must outlive it. Throws FailedPrecondition unless the layout has each global variable of the graph.
  RemoteVariables(Link& link, Layout layout, const Graph& graph);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  /// Nothing for one that the servers do not hold, such as a metric's.
  [[nodiscard]] std::optional<int64_t> place_of(const Resource& variable) const;
  [[nodiscard]] const Variables& variables() const { return variables_; }

  /// One call to each server that is concerned. With a commit, server 0 is called once the others have answered.
  /// The ids must be in range.
  Exchange::Answer exchange(const Accesses& accesses, std::optional<Batch> commit = std::nullopt);

  /// Whole variables, in as many calls as their size takes.
  Value get(const Variable& variable);
  void set(const Variable& variable, const Value& value);

 private:
  Link& link_;
  Layout layout_;
  Variables variables_;
  std::map<const Resource*, int64_t> places_;
};

}  // namespace reckon::distribute
