#include "saved_model/lowering/handles.h"

#include <algorithm>

#include "graph/traversal.h"
#include "ops/keyed/ops.h"
#include "ops/variable_resource.h"
#include "runtime/control/body.h"
#include "saved_model/lowering/idioms.h"

namespace reckon::tf {
namespace {

Output group_named(std::string_view name, const Outputs& ops) {
  return named(name, Claim::kResource, ops, [] { return Outputs{op("NoOp", {})}; })[0];
}

}  // namespace

Handles::Handles(const std::map<std::string, Value>& variables, const Assets& assets, const Tensors& roots) {
  add_variables(variables);
  visit(ancestors(roots), assets);
  main_op_ = group_named("init_all_tables", table_initializers_);
}

void Handles::add_variables(const std::map<std::string, Value>& variables) {
  filename_ = named("save/Const", Claim::kResource,
                    [] { return op("PlaceholderWithDefault", {std::string("model")}, {{"shape", Shape()}}); });
  Outputs values, saves, restores;
  std::vector<Type> types;
  for (const auto& [name, value] : variables) {
    const AttrValues attrs{{"shared_name", name}, {"dtype", value.dtype()}, {"shape", value.shape()}};
    Stored& stored = variables_[name];
    stored.handle = named(name, Claim::kResource, [&] { return op("VarHandleOp", {}, attrs); });
    stored.value = named(name + "/Read/ReadVariableOp", Claim::kHelper,
                         [&] { return op("ReadVariableOp", {stored.handle}, {{"dtype", attrs.at("dtype")}}); });
    values.push_back(stored.value);
    types.emplace_back(value.dtype());
  }
  if (!variables.empty()) {
    const std::vector<std::string> names = keys_of(variables), whole(names.size());
    saves.push_back(
        named("save/SaveV2", Claim::kHelper, [&] { return op("SaveV2", {filename_, names, whole, values}); }));
    values = named("save/RestoreV2", Claim::kHelper, {},
                   [&] { return multi_op("RestoreV2", {filename_, names, whole}, {{"dtypes", types}}); });
  }
  for (auto& entry : variables_) {
    entry.second.restore = named(entry.first + "/Assign", Claim::kHelper, [&] {
      return op("AssignVariableOp", {entry.second.handle, values[restores.size()]});
    });
    restores.push_back(entry.second.restore);
  }
  save_ = named("save/control_dependency", Claim::kResource, [&] { return after(saves, filename_); });
  restore_ = group_named("save/restore_all", restores);
}

bool Handles::ByTerms::operator()(const Vocabulary* a, const Vocabulary* b) const { return a->terms() < b->terms(); }

void Handles::visit(const std::vector<NodePtr>& nodes, const Assets& assets) {
  for (const NodePtr& node : nodes) {
    if (node->is(kReadVariable) || node->is(kGatherRows) || node->is(keyed::kGather)) {
      const VariableResource& read = variable_of(*node);
      if (!variables_.contains(read.name())) {
        fail<FailedPrecondition>("The export reads the variable {}, and has no value for it.", quote(read.name()));
      }
      variables_[read.name()].trainable = read.role() == VariableRole::kTrainable;
    }
    if (node->is(keyed::kGather)) {
      const std::string& keys = node->resources.back()->name();
      if (!indexes_.contains(keys)) indexes_[keys] = make_index(keys);
    }
    for (const auto& [name, attr] : node->attrs) {
      if (name == "bodies") {
        for (const Body& body : node->attrs.object<Bodies>(name).all) visit(body.nodes(), assets);
      } else if (name == "vocabulary") {
        const auto& vocabulary = node->attrs.object<Vocabulary>(name);
        if (tables_.contains(&vocabulary)) continue;
        const auto [table, is_new] = tables_by_terms_.try_emplace(&vocabulary);
        if (is_new) table->second = make_table(vocabulary, assets);
        tables_.emplace(&vocabulary, table->second);
      }
    }
  }
}

Output Handles::make_table(const Vocabulary& vocabulary, const Assets& assets) {
  const std::string name = fmt::format("hash_table_{}", table_initializers_.size());
  const Output table = named(name, Claim::kResource, [&] {
    return op("HashTableV2", {},
              {{"shared_name", name}, {"key_dtype", DType::kString}, {"value_dtype", DType::kInt64}});
  });
  table_initializers_.push_back(named(name + "/init", Claim::kResource, [&] {
    const auto asset = assets.find(&vocabulary);
    if (asset == assets.end()) {
      return op("LookupTableImportV2", {table, vocabulary.terms(), indices_below(longs(vocabulary.size()))});
    }
    constexpr int64_t kWholeLine = -2, kLineNumber = -1;
    const Output path = constant(Value::scalar(asset->second));
    asset_paths_.emplace_back(path, asset->second);
    return op("InitializeTableFromTextFileV2", {table, path},
              {{"key_index", kWholeLine}, {"value_index", kLineNumber}, {"vocab_size", vocabulary.size()}});
  }));
  return table;
}

// A loader restores the variables before it fills the tables. TF refuses an empty one, so kNoKey is there, with row -1.
Output Handles::make_index(const std::string& keys) {
  const std::string name = fmt::format("hash_table_{}", table_initializers_.size());
  const Output table = named(name, Claim::kResource, [&] {
    return op("HashTableV2", {}, {{"shared_name", name}, {"key_dtype", DType::kInt64}, {"value_dtype", DType::kInt64}});
  });
  table_initializers_.push_back(named(name + "/init", Claim::kResource, [&] {
    const Output all = join({longs(Ints{keyed::kNoKey}), variables_.at(keys).value});
    return op("LookupTableImportV2", {table, all, indices_below(size_of(all)) - 1});
  }));
  return table;
}

Output Handles::variable(const std::string& name) const { return variables_.at(name).handle; }

Outputs Handles::roots() const { return {save_, restore_, main_op_}; }

void Handles::describe(MetaGraphDef& model) const {
  model.saver = {filename_.tensor_name(), save_.tensor_name(), restore_.op_name()};
  model.main_op = main_op_.op_name();
  // An export has no initial values, so to initialize a variable is to restore it.
  for (const auto& [name, stored] : variables_) {
    model.variables.push_back(
        {stored.handle.tensor_name(), stored.restore.op_name(), stored.value.tensor_name(), stored.trainable});
  }
  for (const auto& [path, filename] : asset_paths_) model.assets.push_back({path.tensor_name(), filename});
}

}  // namespace reckon::tf
