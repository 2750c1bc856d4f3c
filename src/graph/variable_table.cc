#include "graph/variable_table.h"

#include <utility>

#include "graph/graph_state.h"

namespace reckon {
namespace {

thread_local const Placement* innermost = nullptr;

}  // namespace

std::shared_ptr<VariableTable>& thread_table() {
  thread_local auto table = std::make_shared<VariableTable>(VariableTable::Owner::kStore);
  return table;
}

Placement::Placement(VariableTable& table, VariableTable::Place place)
    : table_(table),
      outer_place_(std::exchange(table.place, std::move(place))),
      graph_(current_graph()),
      outer_(std::exchange(innermost, this)) {}

Placement::~Placement() {
  innermost = outer_;
  table_.place = std::move(outer_place_);
}

VariableTable& current_table() {
  const GraphState* graph = current_graph();
  if (innermost != nullptr && innermost->graph_ == graph) return innermost->table_;
  thread_local VariableTable stand_in(VariableTable::Owner::kNobody);
  return graph ? *graph->variables : stand_in;
}

VariableTable& require_table(std::string_view what) {
  VariableTable& table = current_table();
  if (!table.keeps_variables()) {
    fail<FailedPrecondition>(
        "{} needs a place for variables. Call it in a model function, under a Graph::Scope or a VariableStore::Scope, "
        "or inside a Layer.",
        what);
  }
  return table;
}

}  // namespace reckon
