#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "graph/node.h"
#include "reckon/graph/graph.h"

namespace reckon {

/// Hands out "name", "name_1", "name_2", ... as TF does.
class UniqueNames {
 public:
  std::string claim(const std::string& name);
  [[nodiscard]] bool is_taken(const std::string& name) const { return next_suffix_.contains(name); }

 private:
  std::map<std::string, int> next_suffix_;
};

/// What the copies of a Graph share.
struct GraphState {
  GraphState();

  const uint64_t id;
  /// The graphs around a Function's, whose tensors it may capture.
  std::vector<uint64_t> enclosing;

  std::map<std::string, NodePtr, std::less<>> nodes;
  Resources resources;
  std::map<std::string, Tensors, std::less<>> collections;

  UniqueNames node_names;
  UniqueNames resource_names;
  UniqueNames scope_names;
  /// The variable scope of each optimizer that was used in this graph.
  std::map<std::shared_ptr<const void>, std::string> scope_owners;

  // What the open scopes give to new nodes and variables.
  std::string name_prefix;
  std::string variable_prefix;
  Tensors control_inputs;

  /// Names the node, and checks that its inputs may be used here.
  void add(const NodePtr& node, std::string_view name);

  template <class T>
  [[nodiscard]] std::vector<std::shared_ptr<T>> resources_of_type() const {
    std::vector<std::shared_ptr<T>> found;
    for (const auto& resource : resources) {
      if (auto typed = std::dynamic_pointer_cast<T>(resource)) found.push_back(std::move(typed));
    }
    return found;
  }
};

/// The graph that is being built on this thread, if any.
GraphState* current_graph();
/// The same, or FailedPrecondition saying that `what` needs one.
GraphState& require_graph(std::string_view what);

}  // namespace reckon
