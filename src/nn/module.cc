#include "reckon/nn/module.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <set>

#include "base/messages.h"
#include "nn/placement.h"
#include "ops/variable_resource.h"
#include "reckon/checkpoint/saver.h"

namespace reckon {
namespace {

thread_local bool is_training = false;
std::atomic<int64_t> next_birth = 1;

// The first of "kind", "kind_1", ... that is free. Under reuse, so is the scope of an earlier object that is gone, and
// thus a temporary layer finds the variables of the one in the last call.
std::string free_scope(const VariableTable& table, const std::string& kind, int64_t birth) {
  for (int number = 0;; ++number) {
    std::string scope = table.place.prefix + numbered(kind, number);
    if (table.recent_scopes.contains(scope)) continue;
    if (const auto held = table.held_scopes.find(scope); held != table.held_scopes.end()) {
      if (table.place.may_reuse && held->second.object.expired() && held->second.birth < birth) return scope;
    } else if (const auto next = table.by_name.lower_bound(scope + '/');
               next == table.by_name.end() || !next->first.starts_with(scope + '/')) {
      return scope;
    }
  }
}

// A line that opens a Call.
using Site = std::pair<std::string_view, uint32_t>;

// What a module has in one table.
struct Home {
  // Records the scopes that were opened within its own as those of `from`, and makes `to` pass over all but its own.
  // So each method's unnamed layers keep their numbers, and two methods share none.
  void switch_site(const std::optional<Site>& from, const std::optional<Site>& to) {
    auto& recent = table->recent_scopes;
    const std::string prefix = scope + '/';
    for (auto inner = recent.lower_bound(prefix); from && inner != recent.end() && inner->starts_with(prefix);
         ++inner) {
      sites.emplace(*inner, *from);
    }
    forget_scopes_in(*table, prefix);
    for (const auto& [inner, site] : sites) {
      if (to && site != *to) recent.insert(inner);
    }
  }

  void adopt(const Variable& variable) {
    const bool is_eager = variable.resource()->eager_state() != nullptr;
    if (!is_eager && table->owner != VariableTable::Owner::kGraph) return;  // It would outlive that graph.
    if (variable.role() == VariableRole::kLocal || variable.name() == "global_step") return;
    if (is_adopted.insert(variable.resource().get()).second) adopted.push_back(variable);
  }

  std::shared_ptr<VariableTable> table;
  std::string scope;
  bool is_inherited = false;  // From an earlier object.
  bool has_started = false;
  bool is_built = false;
  std::map<std::string, Site> sites;
  std::optional<Site> open_site;
  Variables adopted;  // All that its calls have read, wherever they were made.
  std::set<const VariableResource*> is_adopted;
};

}  // namespace

struct Module::State : std::enable_shared_from_this<State> {
  State(std::string own_name, std::string own_kind) : name(std::move(own_name)), kind(std::move(own_kind)) {}

  Home& settle() {
    VariableTable& current = current_table();
    if (home.table && (home.table->owner != VariableTable::Owner::kGraph || home.table.get() == &current)) return home;
    if (home.table && executing_eagerly()) {
      fail<FailedPrecondition>("The variables of {} are in a graph, so it cannot be called eagerly. Make another one.",
                               quote(home.scope));
    }
    home = {current.keeps_variables() ? current.shared_from_this()
                                      : std::make_shared<VariableTable>(VariableTable::Owner::kObject),
            name.empty() ? free_scope(current, kind, birth) : current.place.prefix + name};
    home.is_inherited =
        !home.table->held_scopes.insert_or_assign(home.scope, VariableTable::Holder{weak_from_this(), birth}).second;
    home.table->recent_scopes.insert(home.scope);
    return home;
  }

  std::string name;
  std::string kind;
  int64_t birth = next_birth++;
  Home home;
};

struct Module::Call::Entry {
  Entry(Home& own, const Site& site)
      : home(own),
        placement(*own.table, place()),
        name_scope(own.scope.substr(own.scope.rfind('/') + 1)),
        watcher([&own](const Variable& variable) { own.adopt(variable); }) {
    if (outer_site) outer_scopes = home.table->recent_scopes;
    home.switch_site(outer_site, site);
    home.open_site = site;
    home.has_started = true;
  }
  ~Entry() {
    home.switch_site(std::exchange(home.open_site, outer_site), outer_site);
    home.table->recent_scopes.merge(outer_scopes);
    if (std::uncaught_exceptions() == exceptions) home.is_built = true;
  }
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;

  // The first call obeys the scope around it, so that two layers of one name do not share by accident.
  [[nodiscard]] VariableTable::Place place() const {
    const VariableTable::Place& around = current_table().place;
    return {.prefix = home.scope + '/',
            .may_create = home.has_started || around.may_create,
            .may_reuse = home.has_started || around.may_reuse,
            .is_repeat = home.is_built || (home.is_inherited && around.may_reuse)};
  }

  Home& home;
  bool is_first = !home.is_built;
  int exceptions = std::uncaught_exceptions();
  std::optional<Site> outer_site = home.open_site;  // If one of its methods calls another.
  std::set<std::string> outer_scopes;
  Placement placement;
  NameScope name_scope;
  ReadWatcher watcher;
};

Module::Call::Call(Module& module, const std::source_location& site)
    : entry_(std::make_unique<Entry>(module.state().settle(), Site(site.file_name(), site.line()))) {}

Module::Call::~Call() = default;

bool Module::Call::is_first() const { return entry_->is_first; }

Module::Module(std::string name, std::string kind)
    : state_(std::make_shared<State>(std::move(name), std::move(kind))) {}

Module::~Module() = default;
Module::Module(Module&&) noexcept = default;
Module& Module::operator=(Module&&) noexcept = default;

Module::State& Module::state() const {
  if (!state_) fail<FailedPrecondition>("This layer was moved, as into a Sequential. Ask its new owner.");
  return *state_;
}

const std::string& Module::name() const { return state().home.table ? state_->home.scope : state_->name; }

Variables Module::variables() const {
  const Home& home = state().home;
  if (!home.table) return {};
  Variables all = variables_in(*home.table, home.scope + '/');
  std::set<const VariableResource*> own;
  for (const Variable& variable : all) own.insert(variable.resource().get());
  std::ranges::copy_if(home.adopted, std::back_inserter(all),
                       [&](const Variable& variable) { return !own.contains(variable.resource().get()); });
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
  std::map<std::string, Variable> by_name;
  for (const Variable& variable : variables) {
    const bool is_inside = variable.name().starts_with(model.name() + '/');
    if (by_name.emplace(variable.name().substr(is_inside ? model.name().size() + 1 : 0), variable).second) continue;
    fail("Two of the model's variables are named {}. Give them, or their layers, names of their own.",
         quote(variable.name()));
  }
  return Saver({.var_list = by_name, .max_to_keep = 0});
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
