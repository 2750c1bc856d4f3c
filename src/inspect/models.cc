// Checkpoints and exports, which both keep their tensors in a bundle.
#include <algorithm>
#include <filesystem>

#include "base/files.h"
#include "base/messages.h"
#include "checkpoint/folder.h"
#include "checkpoint/held.h"
#include "formats/bundle.h"
#include "formats/saved_model.h"
#include "inspect/kinds.h"
#include "ops/keyed/table.h"
#include "saved_model/folder.h"
#include "saved_model/loaded_export.h"

namespace reckon::inspect {
namespace {

std::string dtype_name(DType dtype) { return std::string(dtype == DType::kVoid ? "other" : format_as(dtype)); }

// A bundle does not say which tensors are the model's. These are the names that TF's optimizers give to theirs,
// and those of what a keyed table keeps only for training.
bool is_optimizer_state(const BundleReader& bundle, const std::string& name) {
  const std::string last = base_name(name);
  if (name.starts_with("training/") || name.starts_with("optimizer/") || last.starts_with("beta1_power") ||
      last.starts_with("beta2_power") || name.find("/.OPTIMIZER_SLOT/") != std::string::npos) {
    return true;
  }
  for (const std::string_view ending : {keyed::kInitialEnding, keyed::kWaitingEnding}) {
    if (!name.ends_with(ending)) continue;
    const std::string weights = name.substr(0, name.size() - ending.size());
    if (bundle.entries().contains(weights + std::string(keyed::kKeysEnding))) return true;
  }
  for (size_t slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
    if (bundle.entries().contains(name.substr(0, slash))) return true;
  }
  return false;
}

// Checks each tensor too. `list_name` is what to call them.
void describe_bundle(const std::string& prefix, const char* list_name, Description& out) {
  const auto opened = open_checkpoint(prefix);
  const BundleReader& bundle = *opened;
  Fact::Content global_step;
  int64_t parameters = 0;
  Descriptions tensors;
  for (const auto& [name, entry] : bundle.entries()) {
    bundle.verify(name);
    if (name == "global_step" && is_integer(entry.dtype) && entry.shape.num_elements() == 1) {
      global_step = bundle.read(name).number<int64_t>();
    }
    const bool is_state = is_optimizer_state(bundle, name);
    const bool is_weight = !is_state && (is_floating(entry.dtype) || entry.dtype == DType::kVoid);
    if (is_weight) parameters += std::max<int64_t>(0, entry.shape.num_elements());
    tensors.push_back({{"name", name},
                       {"dtype", dtype_name(entry.dtype)},
                       {"shape", entry.shape},
                       {"role", is_weight  ? "weight"
                                : is_state ? "optimizer"
                                           : "other"}});
  }
  out.insert(out.end(), {{"global_step", global_step}, {"parameters", parameters}, {list_name, std::move(tensors)}});
}

Descriptions describe_tensors(const std::map<std::string, tf::TensorInfo>& tensors) {
  Descriptions list;
  for (const auto& [name, info] : tensors) {
    list.push_back({{"name", name}, {"dtype", dtype_name(info.dtype)}, {"shape", info.shape}});
  }
  return list;
}

Descriptions describe_signatures(const tf::MetaGraphInfo& graph) {
  Descriptions list;
  for (const auto& [name, signature] : graph.signatures) {
    if (name.starts_with("__saved_model_")) continue;  // For TF's loader.
    list.push_back({{"name", name},
                    {"method", signature.method_name},
                    {"inputs", describe_tensors(signature.inputs)},
                    {"outputs", describe_tensors(signature.outputs)}});
  }
  return list;
}

Descriptions describe_assets(const std::string& folder) {
  Descriptions list;
  for (const std::string& name : list_folder(folder)) {
    std::error_code is_no_file;
    const auto size = static_cast<int64_t>(std::filesystem::file_size(join_path(folder, name), is_no_file));
    list.push_back({{"name", name}, {"bytes", is_no_file ? Fact::Content() : size}});
  }
  return list;
}

}  // namespace

Description describe_checkpoint(const std::string& checkpoint) {
  const HeldCheckpoint held(find_checkpoint(checkpoint));
  std::vector<std::string> kept{base_name(held.prefix())};
  if (std::error_code ignored; std::filesystem::is_directory(checkpoint, ignored)) {
    kept = list_checkpoints(checkpoint);
    std::ranges::transform(kept, kept.begin(), base_name);
  }
  Description description{{"kind", "checkpoint"}, {"path", held.prefix()}, {"checkpoints", std::move(kept)}};
  describe_bundle(held.prefix(), "tensors", description);
  return description;
}

Description describe_export(const std::string& path) {
  const std::string folder = find_export(path);
  std::vector<std::string> versions;
  for (const ExportVersion& version : folder == path ? std::vector<ExportVersion>() : list_versions(path)) {
    versions.push_back(base_name(version.path));
  }

  // Loading comes first, since it knows the length and the checksum of each file, and so says more about damage.
  const bool has_own_graph = path_exists(join_path(folder, kOwnGraphFile));
  if (has_own_graph) std::ignore = LoadedExport(folder);

  const std::vector<tf::MetaGraphInfo> graphs = tf::read_saved_model(join_path(folder, kTfGraphFile));
  const auto serves = [](const tf::MetaGraphInfo& graph) { return std::ranges::count(graph.tags, "serve") > 0; };
  const tf::MetaGraphInfo& graph =
      std::ranges::any_of(graphs, serves) ? *std::ranges::find_if(graphs, serves) : graphs.front();
  const bool is_ours = graph.tensorflow_version.empty() || has_own_graph;
  try {
    if (!has_own_graph) std::ignore = LoadedExport(folder);
  } catch (const Unimplemented& refusal) {
    if (is_ours) throw;
    notice("{}", refusal.what());
  }

  Description description{{"kind", "export"},
                          {"path", folder},
                          {"versions", std::move(versions)},
                          {"written_by", is_ours ? "Reckon" : "TensorFlow " + graph.tensorflow_version},
                          {"tags", graph.tags},
                          {"signatures", describe_signatures(graph)}};
  // TF leaves the bundle out of a model without variables.
  if (list_folder(parent_folder(join_path(folder, kVariablesPrefix))).empty()) {
    description.insert(description.end(),
                       {{"global_step", {}}, {"parameters", int64_t{0}}, {"variables", Descriptions()}});
  } else {
    describe_bundle(join_path(folder, kVariablesPrefix), "variables", description);
  }
  description.push_back({"assets", describe_assets(join_path(folder, kAssetsFolder))});
  return description;
}

}  // namespace reckon::inspect
