#include "graph/variable_table.h"

#include <utility>

#include "graph/graph_state.h"

namespace reckon {
namespace {

thread_local VariableTable* eager_table = nullptr;

}  // namespace

std::shared_ptr<VariableTable>& thread_table() {
  thread_local auto table = std::make_shared<VariableTable>();
  return table;
}

VariableTable* exchange_eager_table(VariableTable* table) { return std::exchange(eager_table, table); }

VariableTable& current_table() {
  if (const GraphState* graph = current_graph()) return *graph->variables;
  thread_local VariableTable stand_in(/*keeps=*/false);
  return eager_table ? *eager_table : stand_in;
}

VariableTable& require_table(std::string_view what) {
  VariableTable& table = current_table();
  if (!table.keeps_variables) {
    fail<FailedPrecondition>(
        "{} needs a place for variables. Call it in a model function, under a Graph::Scope or a VariableStore::Scope, "
        "or inside a Layer.",
        what);
  }
  return table;
}

}  // namespace reckon
