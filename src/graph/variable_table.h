#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "graph/resource.h"
#include "graph/unique_names.h"

namespace reckon {

/// Where variables are found by name. Each graph has one, which its Functions share; eager code uses a VariableStore's.
struct VariableTable : std::enable_shared_from_this<VariableTable> {
  /// What the open scopes say.
  struct Place {
    std::string prefix;  ///< Empty, or ends in a slash.
    bool may_create = true;
    bool may_reuse = false;
  };

  explicit VariableTable(bool keeps = true) : keeps_variables(keeps) {}

  /// False of the table that stands in where eager code has no store. It names variables, and keeps none.
  const bool keeps_variables;
  Place place;

  Resources in_order;
  std::map<std::string, std::shared_ptr<Resource>> by_name;
  UniqueNames names;

  /// The full names of the scopes that were opened since the scope around them was.
  std::set<std::string> recent_scopes;
  /// Those of the scopes that a Module has for good.
  std::set<std::string> owned_scopes;
  /// What an object that outlives the graph, such as an optimizer, has made in it.
  std::map<std::shared_ptr<const void>, std::shared_ptr<void>> belongings;
};

/// That of the graph that is being built, or else the innermost eager one.
VariableTable& current_table();
/// The same, or FailedPrecondition saying that `what` needs one that keeps variables.
VariableTable& require_table(std::string_view what);

/// Makes `table` this thread's eager table, or with null none, and returns the last one.
VariableTable* exchange_eager_table(VariableTable* table);

/// For the eager global step: the table of this thread that lasts until `reset_default_graph`.
std::shared_ptr<VariableTable>& thread_table();

}  // namespace reckon
