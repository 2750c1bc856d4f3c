#include "reckon/nn/module.h"

#include <algorithm>
#include <exception>
#include <set>

#include "base/messages.h"
#include "nn/placement.h"
#include "ops/variable_resource.h"
#include "reckon/checkpoint/saver.h"

namespace reckon {
namespace {

thread_local bool is_training = false;

// The first of "kind", "kind_1", ... that no layer in this scope has had, now or in an earlier call.
std::string unused_scope(const VariableTable& table, const std::string& kind) {
  for (int number = 0;; ++number) {
    std::string scope = table.place.prefix + numbered(kind, number);
    const auto next = table.by_name.lower_bound(scope + '/');
    const bool has_variables = next != table.by_name.end() && next->first.starts_with(scope + '/');
    if (!has_variables && !table.owned_scopes.contains(scope) && !table.recent_scopes.contains(scope)) return scope;
  }
}

}  // namespace

struct Module::State {
  // Chooses where its variables are. True if they are yet to be made there.
  bool settle() {
    VariableTable& current = current_table();
    if (table && (is_eager || table.get() == &current)) return !is_built;
    if (table && executing_eagerly()) {
      fail<FailedPrecondition>("The variables of {} are in a graph, so it cannot be called eagerly. Make another one.",
                               quote(scope));
    }
    table = current.keeps_variables ? current.shared_from_this() : std::make_shared<VariableTable>();
    is_eager = executing_eagerly();
    scope = name.empty() ? unused_scope(current, kind) : current.place.prefix + name;
    table->owned_scopes.insert(scope);
    parts.clear();
    is_built = false;
    has_started = false;
    return true;
  }

  void collect(Variables& all, std::set<const void*>& seen) const {
    if (!table || !seen.insert(this).second) return;
    for (Variable& variable : variables_in(*table, scope + '/')) {
      if (seen.insert(variable.resource().get()).second) all.push_back(std::move(variable));
    }
    for (const auto& part : parts) part->collect(all, seen);
  }

  static thread_local State* innermost;

  std::string name;
  std::string kind;
  std::shared_ptr<VariableTable> table;
  std::string scope;
  bool is_eager = false;
  bool has_started = false;
  bool is_built = false;
  std::vector<std::shared_ptr<State>> parts;  // The modules that it has called, wherever their variables are.
};

thread_local Module::State* Module::State::innermost = nullptr;

struct Module::Call::Entry {
  explicit Entry(const std::shared_ptr<State>& own)
      : state(*own),
        is_first(own->settle()),
        placement(*own->table, place()),
        name_scope(own->scope.substr(own->scope.rfind('/') + 1)) {
    forget_scopes_in(*state.table, state.scope + '/');
    state.has_started = true;
    if (outer && outer != &state && std::ranges::count(outer->parts, own) == 0) outer->parts.push_back(own);
    State::innermost = &state;
  }
  ~Entry() {
    State::innermost = outer;
    if (std::uncaught_exceptions() == exceptions) state.is_built = true;
  }
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;

  // The first call obeys the scope around it, so that two layers of one name do not share by accident.
  [[nodiscard]] VariableTable::Place place() const {
    const VariableTable::Place& around = current_table().place;
    return {state.scope + '/', state.has_started || around.may_create, state.has_started || around.may_reuse};
  }

  State& state;
  State* outer = State::innermost;
  int exceptions = std::uncaught_exceptions();
  bool is_first;
  Placement placement;
  NameScope name_scope;
};

Module::Call::Call(Module& module) : entry_(std::make_unique<Entry>(module.state_)) {}

Module::Call::~Call() = default;

bool Module::Call::is_first() const { return entry_->is_first; }

Module::Module(std::string name, std::string kind)
    : state_(std::make_shared<State>(std::move(name), std::move(kind))) {}

Module::~Module() = default;
Module::Module(Module&&) noexcept = default;
Module& Module::operator=(Module&&) noexcept = default;

Variables Module::variables() const {
  Variables all;
  std::set<const void*> seen;
  state_->collect(all, seen);
  return all;
}

Variables Module::trainable_variables() const { return only_trainable(variables()); }

Tensor Module::regularization_loss() const { return total_penalty(variables()); }

Tensor Layer::operator()(const Tensor& inputs, std::optional<bool> training) {
  struct Restore {
    bool outer;
    ~Restore() { is_training = outer; }
  };
  const Restore restore{std::exchange(is_training, training.value_or(is_training))};
  const Call in_call(*this);
  if (in_call.is_first()) build(inputs.shape());
  return call(inputs, is_training);
}

int64_t Model::count_params() const {
  int64_t count = 0;
  for (const Variable& variable : variables()) count += variable.shape().num_elements();
  return count;
}

namespace {

Saver saver_of(const Model& model) {
  const Variables variables = model.variables();
  if (variables.empty()) fail<FailedPrecondition>("The model has no variables yet. Call it once first.");
  return Saver({.var_list = variables, .max_to_keep = 0});
}

}  // namespace

void Model::save_weights(const std::string& prefix) const { saver_of(*this).save(prefix); }

void Model::load_weights(const std::string& prefix) const { saver_of(*this).restore(prefix); }

Tensor Sequential::call(const Tensor& inputs, bool /*training*/) {
  Tensor outputs = inputs;
  for (const auto& layer : layers_) outputs = (*layer)(outputs);
  return outputs;
}

}  // namespace reckon
