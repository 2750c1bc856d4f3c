#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "graph/resource.h"
#include "graph/unique_names.h"

namespace reckon {

struct GraphState;

/// Where variables are found by name.
struct VariableTable : std::enable_shared_from_this<VariableTable> {
  enum class Owner {
    kGraph,   ///< And its Functions.
    kStore,   ///< This and the rest are for eager variables.
    kObject,  ///< A module or an optimizer.
    kNobody,  ///< The table that stands in where there is no other. It names variables, and keeps none.
  };

  /// What the open scopes say.
  struct Place {
    std::string prefix;  ///< Empty, or ends in a slash.
    bool may_create = true;
    bool may_reuse = false;
    bool is_repeat = false;  ///< In a module's call that is not its first.
  };

  /// The object that has a scope to itself.
  struct Holder {
    std::weak_ptr<const void> object;
    int64_t birth = 0;  ///< Later objects have larger ones.
  };

  explicit VariableTable(Owner kind) : owner(kind) {}
  [[nodiscard]] bool keeps_variables() const { return owner != Owner::kNobody; }

  const Owner owner;
  Place place;

  Resources in_order;
  std::map<std::string, std::shared_ptr<Resource>> by_name;
  UniqueNames names;

  /// The full names of the scopes that were opened since the scope around them was.
  std::set<std::string> recent_scopes;
  std::map<std::string, Holder> held_scopes;
  /// What an object that outlives the graph, such as an optimizer, has made in it.
  std::map<std::shared_ptr<const void>, std::shared_ptr<void>> belongings;
};

/// While it lives, `table` is the one in use and is at `place`, until another graph is built.
class Placement {
 public:
  Placement(VariableTable& table, VariableTable::Place place);
  ~Placement();
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;

 private:
  friend VariableTable& current_table();

  VariableTable& table_;
  VariableTable::Place outer_place_;
  const GraphState* graph_;
  const Placement* outer_;
};

/// That of the innermost Placement, or else of the graph that is being built, or else the stand-in.
VariableTable& current_table();
/// The same, or FailedPrecondition saying that `what` needs one that keeps variables.
VariableTable& require_table(std::string_view what);

/// Has the eager global step outside a store, until `reset_default_graph`. Null while an Estimator's hooks may run.
std::shared_ptr<VariableTable>& thread_table();

}  // namespace reckon
