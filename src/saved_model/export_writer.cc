#include "saved_model/export_writer.h"

#include <algorithm>
#include <filesystem>

#include "base/files.h"
#include "base/fingerprint.h"
#include "formats/bundle.h"
#include "graph/graph_state.h"
#include "ops/variable_resource.h"
#include "reckon/saved_model/simple_save.h"
#include "runtime/runner.h"
#include "saved_model/folder.h"
#include "saved_model/lowering/lower.h"
#include "saved_model/own_graph.h"

namespace reckon {
namespace {

// The name under which `map` holds `value` from now on: `name`, unless that stands for something else.
template <class T>
std::string store_under(const std::string& name, const T& value, std::map<std::string, T>& map) {
  for (int count = 0;; ++count) {
    const auto [entry, is_new] = map.try_emplace(count == 0 ? name : fmt::format("{}_{}", name, count), value);
    if (is_new || entry->second == value) return entry->first;
  }
}

// Adds the vocabularies that came from files to `files`. They are written anew, since TF takes fewer kinds of text
// file than we do.
Assets gather_assets(const Signatures& signatures, std::map<std::string, std::string>& files) {
  Assets assets;
  for (const NodePtr& node : nodes_of(signatures)) {
    if (node->attrs.find<std::shared_ptr<const AttrObject>>("vocabulary") == nullptr) continue;
    const auto& vocabulary = node->attrs.object<Vocabulary>("vocabulary");
    const auto is_line = [](const std::string& term) { return term.find_first_of("\r\n") == std::string::npos; };
    if (vocabulary.file().empty() || assets.contains(&vocabulary) ||
        !std::ranges::all_of(vocabulary.terms(), is_line)) {
      continue;
    }
    std::string lines;
    for (const std::string& term : vocabulary.terms()) lines.append(term).push_back('\n');
    assets[&vocabulary] = base_name(store_under(join_path(kAssetsFolder, base_name(vocabulary.file())), lines, files));
  }
  return assets;
}

}  // namespace

std::shared_ptr<Resource> ExportWriter::keep(const std::shared_ptr<Resource>& variable, const Session& session) {
  const Value& value = session.runner().value(as_variable(variable));
  if (!value.has_value()) refuse_uninitialized(variable->name());
  // Eager variables can share a name.
  const std::string name = store_under(variable->name(), value, variables_);
  return name == variable->name() ? variable : stored_variable(name, value);
}

void ExportWriter::add(const Signatures& signatures, const Session& session) {
  for (const Variable& variable : variables_in(*session.graph().state().variables)) {
    const bool is_saved = variable.role() != VariableRole::kLocal && variable.role() != VariableRole::kSetting;
    if (is_saved) keep(variable.resource(), session);
  }
  for (const NodePtr& node : nodes_of(signatures)) {
    for (auto& variable : node->resources) variable = keep(variable, session);
  }
  for (const auto& signature : signatures) {
    if (!signatures_.insert(signature).second) fail("Two signatures are named {}. Rename one.", quote(signature.first));
  }
}

void ExportWriter::add_extra(const std::string& path, std::string contents, bool is_checked) {
  const std::string inside = std::filesystem::path(join_path(kExtraFolder, path)).lexically_normal();
  if (!inside.starts_with(join_path(kExtraFolder, "")) || inside.ends_with('/')) {
    fail("assets_extra: {} must be the path of a file inside {}, such as \"notes/readme.txt\".", quote(path),
         kExtraFolder);
  }
  if (inside == kOwnGraphFile || checked_files_.contains(inside) || other_files_.contains(inside)) {
    fail("assets_extra: the export already has a file {}. Choose another name.", quote(path));
  }
  (is_checked ? checked_files_ : other_files_)[inside] = std::move(contents);
}

uint64_t ExportWriter::fingerprint_of_extras() const {
  uint64_t fingerprint = 0;
  for (const auto* files : {&checked_files_, &other_files_}) {
    for (const auto& [name, contents] : *files) {
      fingerprint = fingerprint_cat64(fingerprint_cat64(fingerprint, fingerprint64(name)), fingerprint64(contents));
    }
  }
  return fingerprint;
}

void ExportWriter::write(const std::string& folder) const {
  const auto prepared_path = [&](const std::string& name) {
    std::string path = join_path(folder, name);
    make_folder(parent_folder(path));
    return path;
  };
  std::map<std::string, std::string> files = checked_files_;
  const Assets assets = gather_assets(signatures_, files);
  Signatures shown = signatures_;
  std::erase_if(shown, [](const auto& entry) { return is_private_signature(entry.first); });
  LoweredModel lowered = lower_to_tf(shown, variables_, assets);
  files[kTfGraphFile] = std::move(lowered.saved_model);

  write_own_graph(prepared_path(kOwnGraphFile), {signatures_, lowered.signatures, variables_}, assets, files);
  write_bundle(prepared_path(kVariablesPrefix), variables_);
  for (const auto& [name, contents] : files) write_file(prepared_path(name), contents);
  for (const auto& [name, contents] : other_files_) write_file(prepared_path(name), contents);
}

void simple_save(const Session& session, const std::string& export_dir, const Nest& inputs, const Nest& outputs) {
  ExportWriter writer;
  writer.add(make_signatures(inputs, complete_outputs({}, outputs)), session);
  create_export(export_dir, [&](const std::string& folder) { writer.write(folder); });
}

}  // namespace reckon
