#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "graph/node.h"
#include "graph/variable_table.h"
#include "reckon/graph/graph.h"

namespace reckon {

/// What the copies of a Graph share.
struct GraphState : std::enable_shared_from_this<GraphState> {
  GraphState();

  const uint64_t id;
  /// While a Function is traced, the graph around it, whose tensors it may capture.
  const GraphState* outer = nullptr;

  std::map<std::string, NodePtr, std::less<>> nodes;
  std::shared_ptr<VariableTable> variables = std::make_shared<VariableTable>(VariableTable::Owner::kGraph);
  Resources resources;  ///< Those that are not variables.
  std::map<std::string, Tensors, std::less<>> collections;

  UniqueNames node_names;
  UniqueNames resource_names;

  // What the open scopes give to new nodes.
  std::string name_prefix;
  Tensors control_inputs;
  std::optional<Device> device;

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
