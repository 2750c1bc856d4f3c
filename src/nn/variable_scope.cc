#include "reckon/nn/variable_scope.h"

#include "base/messages.h"
#include "graph/graph_state.h"
#include "nn/placement.h"
#include "ops/variable_resource.h"

namespace reckon {
namespace {

constexpr std::string_view kGlobalStep = "global_step";
// No model has this many layers of one kind side by side, and a loop soon does.
constexpr int kSuspiciousLayerCount = 200;

VariableTable::Place enter(VariableTable& table, std::string_view name, Reuse reuse) {
  VariableTable::Place place = table.place;
  if (reuse == Reuse::kYes) {
    require_table("Reuse::kYes");
    place.may_create = false;
  }
  place.may_reuse = place.may_reuse || reuse != Reuse::kInherit;
  if (name.empty()) return place;
  if (table.keeps_variables()) table.recent_scopes.insert(place.prefix + std::string(name));
  place.prefix = fmt::format("{}{}/", place.prefix, name);
  return place;
}

VariableTable& table_for_step() {
  const GraphState* graph = current_graph();
  while (graph != nullptr && graph->outer != nullptr) graph = graph->outer;
  if (graph != nullptr) return *graph->variables;
  if (current_table().owner == VariableTable::Owner::kStore) return current_table();
  if (!thread_table()) {
    fail<FailedPrecondition>(
        "A hook can build ops, and so call global_step(), only in begin(). Elsewhere use context.global_step.");
  }
  return *thread_table();
}

}  // namespace

struct VariableScope::Entry {
  Entry(std::string_view name, Reuse reuse) : placement(table, enter(table, name, reuse)) {
    if (!name.empty()) name_scope.emplace(name);
    if (!name.empty() || reuse == Reuse::kYes) forget_scopes_in(table, table.place.prefix);
  }

  VariableTable& table = current_table();
  Placement placement;
  std::optional<NameScope> name_scope;
};

VariableScope::VariableScope(std::string_view name, const VariableScopeOptions& options)
    : entry_(std::make_unique<Entry>(name, options.reuse)) {}

VariableScope::~VariableScope() = default;

std::string VariableScope::name_or_unique(std::string_view name, std::string_view base) {
  VariableTable& table = current_table();
  if (!name.empty() || !table.keeps_variables()) return std::string(name.empty() ? base : name);
  for (int number = 0;; ++number) {
    std::string candidate = numbered(base, number);
    const std::string full_name = table.place.prefix + candidate;
    if (table.held_scopes.contains(full_name) || !table.recent_scopes.insert(full_name).second) continue;
    if (number == kSuspiciousLayerCount && executing_eagerly()) {
      warn(
          "{} is being made, so a loop seems to make new variables in each step. Open the VariableStore::Scope inside "
          "the loop, or name the layer.",
          full_name);
    }
    return candidate;
  }
}

Variable get_variable(std::string_view name, const Shape& shape, const GetVariableOptions& options) {
  const VariableTable& table = current_table();
  const std::string full_name = table.place.prefix + std::string(name);
  const auto found = table.by_name.find(full_name);
  if (found == table.by_name.end()) {
    if (table.place.may_create) return make_variable(name, shape, options);
    fail("The variable {} does not exist, and its scope has Reuse::kYes. Use Reuse::kAuto to make it. {}", full_name,
         suggest(full_name, keys_of(table.by_name)));
  }
  if (!table.place.may_reuse) {
    fail("The variable {} exists already. Give this one another name, or to share it set reuse in its VariableScope.",
         full_name);
  }
  Variable variable = as_variable(found->second);
  if (variable.dtype() != options.dtype || !variable.shape().is_compatible_with(shape)) {
    fail("The variable {} is {} {}, and is asked for again as {} {}.", full_name, variable.dtype(), variable.shape(),
         options.dtype, shape);
  }
  return variable;
}

Variable global_step() {
  const Placement top(table_for_step(), {.may_reuse = true});
  return get_variable(kGlobalStep, {}, {.dtype = DType::kInt64, .role = VariableRole::kState});
}

VariableStore::VariableStore() : table_(std::make_shared<VariableTable>(VariableTable::Owner::kStore)) {}

Variables VariableStore::variables() const { return variables_in(*table_); }

Variables VariableStore::trainable_variables() const { return only_trainable(variables()); }

VariableStore::Scope::Scope(const VariableStore& store) : table_(store.table_) {
  if (!executing_eagerly()) {
    fail<FailedPrecondition>("A VariableStore is for eager code. In a graph, use a VariableScope with Reuse::kAuto.");
  }
  placement_ = std::make_unique<Placement>(*table_, VariableTable::Place{.may_reuse = true});
  table_->recent_scopes.clear();
}

VariableStore::Scope::~Scope() = default;

}  // namespace reckon
