#include "reckon/checkpoint/warm_start.h"

#include <algorithm>
#include <set>

#include "checkpoint/name_pattern.h"
#include "checkpoint/stored_tensor.h"
#include "formats/bundle.h"
#include "ops/keyed/table.h"
#include "ops/variable_resource.h"
#include "reckon/graph/graph.h"

namespace reckon {
namespace {

using Names = std::vector<std::string>;

struct Load {
  Variable variable;
  std::string stored_name;
  const VocabInfo* vocab = nullptr;
};

// None for eager code without a store, which can still list its variables.
Variables saved_variables() {
  Variables variables = variables_in(current_table());
  std::erase_if(variables, [](const Variable& variable) {
    return variable.role() == VariableRole::kSetting || variable.role() == VariableRole::kLocal;
  });
  return variables;
}

Names names_of(const Variables& variables) {
  Names names;
  names.reserve(variables.size());
  for (const Variable& variable : variables) names.push_back(variable.name());
  return names;
}

Variables matching(const std::string& pattern, Variables candidates) {
  const auto matches = name_matcher(pattern);
  std::erase_if(candidates, [&](const Variable& variable) { return !matches(variable.name()); });
  return candidates;
}

Variables expect_matching(const std::string& pattern, const Variables& candidates) {
  Variables found = matching(pattern, candidates);
  if (!found.empty()) return found;
  if (const Variables others = matching(pattern, saved_variables()); !others.empty()) {
    fail("vars_to_warm_start {} matches no trainable variable. Put it in a list to load {}.", quote(pattern),
         list_names(names_of(others)));
  }
  fail("vars_to_warm_start {} matches no variable; it must match from the start of a name. {}", quote(pattern),
       suggest(pattern, names_of(candidates)));
}

Variables choose(const WarmStartSettings& settings) {
  const auto& choice = settings.vars_to_warm_start.choice;
  if (const auto* variables = std::get_if<Variables>(&choice)) return *variables;
  require_table("A warm start by name");
  if (const auto* pattern = std::get_if<std::string>(&choice)) return expect_matching(*pattern, trainable_variables());
  const Variables saved = saved_variables();
  std::set<std::string> names;
  if (const auto* patterns = std::get_if<Names>(&choice)) {
    for (const std::string& pattern : *patterns) {
      for (const Variable& variable : expect_matching(pattern, saved)) names.insert(variable.name());
    }
  } else {
    for (const auto& [name, vocab] : settings.var_name_to_vocab_info) names.insert(name);
  }
  Variables chosen = saved;
  std::erase_if(chosen, [&](const Variable& variable) { return !names.contains(variable.name()); });
  return chosen;
}

void expect_chosen(const Names& keys, const Variables& chosen, std::string_view setting) {
  for (const std::string& key : keys) {
    if (std::ranges::find(chosen, key, &Variable::name) != chosen.end()) continue;
    const Names known = names_of(saved_variables());
    if (std::ranges::find(known, key) != known.end()) {
      fail("{} has {}, which vars_to_warm_start does not choose. Add it there.", setting, quote(key));
    }
    fail("{} has {}, and the model has no such variable. {}", setting, quote(key), suggest(key, known));
  }
}

// The loads for one entry of an assignment map whose variable is given by name.
void add_named(const std::string& stored, const std::string& target, const Variables& saved, std::vector<Load>& loads) {
  if (stored.ends_with('/') != target.ends_with('/')) {
    fail("The assignment map has {} for {}. To map a scope to a scope, end both with a slash.", quote(stored),
         quote(target));
  }
  require_table("A warm start by name");
  const bool is_scope = target.ends_with('/');
  const std::string from = stored == "/" ? "" : stored, to = target == "/" ? "" : target;
  const size_t before = loads.size();
  for (const Variable& variable : saved) {
    const std::string& name = variable.name();
    if (is_scope ? name.starts_with(to) : name == to) loads.push_back({variable, from + name.substr(to.size())});
  }
  if (loads.size() == before) {
    fail("The assignment map has {}, and the model has no such {} so far. {}", quote(target),
         is_scope ? "scope with variables" : "variable", suggest(target, names_of(saved)));
  }
}

// Rows mean nothing without their keys. So the weights of a keyed table bring those along, and neither comes alone.
std::vector<Load> with_keyed_tables(const CheckpointReader& reader, std::vector<Load> loads) {
  const auto is_loaded = [&](const std::string& name) {
    return std::ranges::any_of(loads, [&](const Load& load) { return load.variable.name() == name; });
  };
  for (const auto& [variable, name, vocab] : std::vector(loads)) {
    const keyed::Rows* rows = keyed::rows_of(variable);
    if (rows == nullptr || variable.name() != rows->table->name) continue;
    if (vocab != nullptr) {
      fail("{} is a keyed table, which finds its rows without a VocabInfo.", quote(variable.name()));
    }
    const std::string state = name + std::string(keyed::kStateEnding);
    if (reader.has_tensor(name) && !reader.has_tensor(state)) {
      fail<FailedPrecondition>(
          "Cannot warm-start the keyed table {}: {} in the checkpoint {} is not keyed, so nobody knows whose its rows "
          "are. Leave it out of the warm start.",
          quote(variable.name()), quote(name), reader.prefix());
    }
    if (reader.has_tensor(state)) keyed::expect_known_format(reader.bundle().read(state), name);
    const keyed::Table& table = *rows->table;
    for (const Variable& member : {table.keys, table.uses}) {
      std::erase_if(loads, [&](const Load& load) { return load.variable.resource() == member.resource(); });
      loads.push_back({member, name + member.name().substr(table.name.size())});
    }
  }
  for (const Variable& variable : saved_variables()) {
    const keyed::Rows* rows = keyed::rows_of(variable);
    if (rows == nullptr || is_loaded(rows->table->name)) continue;
    for (const Variable& member : {variable, rows->table->keys, rows->table->uses}) {
      if (!is_loaded(member.name())) continue;
      fail("The warm start has {} without its keyed table {}. Add that.", quote(member.name()),
           quote(rows->table->name));
    }
  }
  return loads;
}

// A variable that grows takes as many rows as there are.
TensorType type_to_load(const CheckpointReader& reader, const Variable& variable, const std::string& name) {
  const auto stored = reader.bundle().entries().find(name);
  const bool fits =
      stored != reader.bundle().entries().end() && stored->second.shape.is_compatible_with(variable.shape());
  return {variable.dtype(), fits ? stored->second.shape : variable.shape()};
}

void set_values(const CheckpointReader& reader, const std::vector<Load>& loads) {
  const auto independent = ControlDependencies::none();
  Tensors values;
  for (const auto& [variable, name, vocab] : loads) {
    if (const bool is_eager = variable.resource()->eager_state() != nullptr; is_eager != executing_eagerly()) {
      fail<FailedPrecondition>("The variable {} was made {}, and must be warm-started there too.",
                               quote(variable.name()), is_eager ? "in eager code" : "under a Graph::Scope");
    }
    const NameScope scope(variable.name() + "/warm_start");
    const Destination destination{"the variable " + quote(variable.name()), type_to_load(reader, variable, name),
                                  keyed::rows_of(variable) != nullptr};
    values.push_back(vocab ? stored_tensor(reader, name, destination, *vocab)
                           : stored_tensor(reader, name, destination));
  }
  for (size_t i = 0; i < loads.size(); ++i) {
    if (executing_eagerly()) {
      loads[i].variable.assign(values[i]);
    } else {
      loads[i].variable.resource()->set_initial_value(values[i]);
    }
  }
}

// Statistics matter if their layer's scale or offset was loaded, or if it has neither and the checkpoint has them.
void warn_about_batch_norm(const CheckpointReader& reader, const WarmStartResult& result) {
  Names left;
  for (const std::string& name : result.skipped) {
    const std::string layer = name.substr(0, name.rfind('/') + 1), part = name.substr(layer.size());
    if (part != "moving_mean" && part != "moving_variance") continue;
    const auto is_weight = [&](const std::string& other) {
      return other == layer + "gamma" || other == layer + "beta";
    };
    if (std::ranges::any_of(result.loaded, is_weight) ||
        (std::ranges::none_of(result.skipped, is_weight) && reader.has_tensor(name))) {
      left.push_back(name);
    }
  }
  if (left.empty()) return;
  warn(
      "The warm start leaves batch-norm statistics behind, so evaluation and prediction will be poor until they are "
      "learned again: {}. To load them, use a list of patterns, and add \".*/moving_(mean|variance)\" to it.",
      list_names(left, 4));
}

// "3 (a, b, c)". An optimizer's slots would crowd out the names that matter.
std::string summarize(std::vector<std::string> names) {
  const size_t count = names.size();
  const size_t slots = std::erase_if(names, [](const std::string& name) {
    static const auto is_v1_slot = name_matcher(".*(/(Adagrad|Adam|Ftrl|Momentum|RMSProp)|beta[12]_power)(_[0-9]+)?:0");
    return name.starts_with("training/") || is_v1_slot(name);
  });
  if (slots > 0) names.push_back(fmt::format("{} of the optimizer's", slots));
  return count == 0 ? "none" : fmt::format("{} ({})", count, list_names(names));
}

WarmStartResult load_all(const std::string& checkpoint, const std::vector<Load>& chosen) {
  if (checkpoint.empty()) fail("A warm start needs the path of a checkpoint or of its folder.");
  if (chosen.empty()) fail("The warm start from {} chooses no variable. List at least one.", checkpoint);
  const CheckpointReader reader(checkpoint);
  const std::vector<Load> loads = with_keyed_tables(reader, chosen);
  set_values(reader, loads);

  WarmStartResult result{.checkpoint = reader.prefix()};
  std::set<const VariableResource*> loaded;
  for (const Load& load : loads) {
    if (loaded.insert(load.variable.resource().get()).second) result.loaded.push_back(load.variable.name());
  }
  for (const Variable& variable : saved_variables()) {
    const VariableResource& resource = *variable.resource();
    if (!loaded.contains(&resource) && !is_stored_tensor(resource.initial_value())) {
      result.skipped.push_back(variable.name());
    }
  }
  notice("Warm start from {}: loaded {}, skipped {}.", result.checkpoint, summarize(result.loaded),
         summarize(result.skipped));
  warn_about_batch_norm(reader, result);
  return result;
}

}  // namespace

WarmStartResult warm_start(const WarmStartSettings& settings) {
  if (RestoringScope::will_restore()) return {};
  const auto& [checkpoint, choice, vocabs, stored_names] = settings;
  const Variables chosen = choose(settings);
  expect_chosen(keys_of(vocabs), chosen, "var_name_to_vocab_info");
  expect_chosen(keys_of(stored_names), chosen, "var_name_to_prev_var_name");
  std::vector<Load> loads;
  for (const Variable& variable : chosen) {
    const std::string& name = variable.name();
    loads.push_back({variable, stored_names.contains(name) ? stored_names.at(name) : name,
                     vocabs.contains(name) ? &vocabs.at(name) : nullptr});
  }
  return load_all(checkpoint, loads);
}

WarmStartResult init_from_checkpoint(const std::string& checkpoint, const AssignmentMap& assignment_map) {
  if (RestoringScope::will_restore()) return {};
  const Variables saved = saved_variables();
  std::vector<Load> loads;
  for (const auto& [stored, target] : assignment_map) {
    if (const auto* variable = std::get_if<Variable>(&target)) {
      loads.push_back({*variable, stored});
    } else {
      add_named(stored, std::get<std::string>(target), saved, loads);
    }
  }
  return load_all(checkpoint, loads);
}

}  // namespace reckon
