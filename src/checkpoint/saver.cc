#include "reckon/checkpoint/saver.h"

#include "base/files.h"
#include "base/thread_pool.h"
#include "checkpoint/folder.h"
#include "checkpoint/saving.h"
#include "formats/bundle.h"
#include "graph/graph_state.h"
#include "ops/variable_resource.h"
#include "reckon/checkpoint/checkpoint.h"
#include "runtime/runner.h"

namespace reckon {
namespace {

// In these, `session` is null for the eager calls.

Value& storage_of(const Variable& variable, const Session* session) {
  if (ResourceState* own = variable.resource()->eager_state()) return static_cast<VariableState*>(own)->value;
  if (session == nullptr) {
    fail<FailedPrecondition>("The variable {} belongs to a graph. Pass the Saver a Session of that graph.",
                             quote(variable.name()));
  }
  const auto& known = session->graph().state().variables->by_name;
  if (const auto found = known.find(variable.name()); found == known.end() || found->second != variable.resource()) {
    fail("The variable {} is not in this session's graph. Make a Saver for each graph.", quote(variable.name()));
  }
  return session->runner().value(variable);
}

const Value& value_to_save(const Variable& variable, const Session* session) {
  const Value& value = storage_of(variable, session);
  if (!value.has_value()) {
    fail<FailedPrecondition>("The variable {} has no value to save. Call Session::initialize_variables() first.",
                             quote(variable.name()));
  }
  return value;
}

Value step_value(const SaverSaveOptions& options, const Session* session) {
  if (const auto* number = std::get_if<int64_t>(&options.global_step)) return Value::scalar(*number);
  if (const auto* variable = std::get_if<Variable>(&options.global_step)) return value_to_save(*variable, session);
  const auto& tensor = std::get<Tensor>(options.global_step);
  return value_of(session && !tensor.has_value() ? Session(*session).run(tensor).tensor() : tensor);
}

std::string prefix_for(const std::string& save_path, const SaverSaveOptions& options, const Session* session) {
  if (const std::string name = base_name(save_path); name.empty() || name == "." || name == "..") {
    fail("The save_path {} is a folder. Add a name for the checkpoints, as in {}.", quote(save_path),
         quote(join_path(save_path, "model.ckpt")));
  }
  if (std::holds_alternative<std::monostate>(options.global_step)) return save_path;
  const Value step = step_value(options, session);
  if (!is_integer(step.dtype()) || step.size() != 1 || step.number<int64_t>() < 0) {
    fail("The global_step of a checkpoint must be one integer that is not negative, not {} {}.", step.dtype(), step);
  }
  return fmt::format("{}-{}", save_path, step.number<int64_t>());
}

void expect_fit(const CheckpointReader& reader, const std::string& name, const Variable& variable) {
  const auto& entries = reader.bundle().entries();
  const auto stored = entries.find(name);
  if (stored == entries.end()) {
    fail<FailedPrecondition>(
        "The checkpoint {} has no {}, so nothing was restored. {} Leave the variable out of var_list, or map its "
        "stored name to it there.",
        reader.prefix(), quote(name), suggest(name, keys_of(entries)));
  }
  if (!stored->second.shape.is_compatible_with(variable.shape()) || stored->second.dtype != variable.dtype()) {
    fail<FailedPrecondition>(
        "The variable {} is {} {}, and {} in the checkpoint {} is {} {}, so nothing was restored. Undo the change to "
        "the model, or leave the variable out of var_list.",
        quote(variable.name()), variable.dtype(), variable.shape(), quote(name), reader.prefix(), stored->second.dtype,
        stored->second.shape);
  }
}

}  // namespace

VarList::VarList(std::initializer_list<std::pair<std::string, Variable>> variables) : by_name_(std::in_place) {
  for (const auto& [name, variable] : variables) add(name, variable);
}

VarList::VarList(const Variables& variables) : by_name_(std::in_place) {
  for (const Variable& variable : variables) add(variable.name(), variable);
}

void VarList::add(const std::string& name, const Variable& variable) {
  if (by_name_->emplace(name, variable).first->second.resource() != variable.resource()) {
    fail(
        "Two variables in var_list have the name {}. Give each its own name, or pass a map from stored names to "
        "variables.",
        quote(name));
  }
}

struct Saver::State {
  SaverOptions options;
  std::string last_path;

  std::string save(const Session* session, const std::string& save_path, const SaverSaveOptions& how) {
    std::map<std::string, Value> tensors;
    for (const auto& [name, variable] : options.var_list.by_name()) tensors[name] = value_to_save(variable, session);
    std::string prefix = prefix_for(save_path, how, session);
    save_checkpoint(prefix, tensors,
                    {.keep = options.max_to_keep, .keep_every_n_hours = options.keep_checkpoint_every_n_hours});
    last_path = save_path;
    return prefix;
  }

  void restore(const Session* session, const std::string& checkpoint) const {
    const CheckpointReader reader(checkpoint);
    Variables variables, settings;
    std::vector<std::pair<std::string, Value*>> targets;
    for (const auto& [name, variable] : options.var_list.by_name()) {
      Value& storage = storage_of(variable, session);
      if (variable.role() == VariableRole::kSetting) {
        settings.push_back(variable);
        continue;
      }
      expect_fit(reader, name, variable);
      variables.push_back(variable);
      targets.emplace_back(name, &storage);
    }
    expect_room_for(variables);
    Values loaded(targets.size());
    parallel_for(std::ssize(targets), [&](int64_t i) { loaded[i] = reader.bundle().read(targets[i].first); });
    for (size_t i = 0; i < targets.size(); ++i) *targets[i].second = std::move(loaded[i]);
    if (session) session->runner().initialize(settings);
  }
};

Saver::Saver(const SaverOptions& options) : state_(std::make_shared<State>(options)) {
  if (options.max_to_keep < 0) {
    fail("max_to_keep is {}; it must be a count of checkpoints, or 0 to keep all.", options.max_to_keep);
  }
  if (const auto hours = options.keep_checkpoint_every_n_hours; hours && !(*hours >= 0)) {
    fail("keep_checkpoint_every_n_hours is {}; it must not be negative.", *hours);
  }
  if (!options.var_list.is_set()) {
    require_table("A Saver without a var_list");
    state_->options.var_list = global_variables();
  }
  if (var_list().empty()) {
    fail("There are no variables to save. Make the Saver after the variables, or list them in var_list.");
  }
}

std::string Saver::save(const Session& session, const std::string& save_path, const SaverSaveOptions& options) const {
  return state_->save(&session, save_path, options);
}

std::string Saver::save(const std::string& save_path, const SaverSaveOptions& options) const {
  return state_->save(nullptr, save_path, options);
}

void Saver::restore(const Session& session, const std::string& checkpoint) const {
  state_->restore(&session, checkpoint);
}

void Saver::restore(const std::string& checkpoint) const { state_->restore(nullptr, checkpoint); }

std::vector<std::string> Saver::last_checkpoints() const {
  const std::string& path = state_->last_path;
  if (path.empty()) return {};
  const std::string stem = base_name(path);
  std::vector<std::string> prefixes;
  for (const std::string& listed : list_checkpoints(parent_folder(path))) {
    const std::string name = base_name(listed);
    const bool is_step = name.starts_with(stem + "-") && name.find_last_not_of("0123456789") == stem.size();
    if (name == stem || is_step) prefixes.push_back(path + name.substr(stem.size()));
  }
  return prefixes;
}

const std::map<std::string, Variable>& Saver::var_list() const { return state_->options.var_list.by_name(); }

const SaverOptions& Saver::options() const { return state_->options; }

}  // namespace reckon
