#include "estimator/exporting.h"

#include <set>

#include "base/files.h"
#include "base/messages.h"

namespace reckon {

Exporter::Exporter(std::string name) : name_(std::move(name)) {
  if (name_.empty() || name_ == "." || name_ == ".." ||
      name_.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
    fail("An exporter's name is {}; it must do as the name of a folder, such as \"best\".", quote(name_));
  }
}

std::string export_folder(const std::string& model_dir, const std::string& name) {
  return join_path(join_path(model_dir, "export"), name);
}

Exporting::Exporting(const Estimator& estimator, const Exporters& exporters, const std::string& eval_name)
    : estimator_(estimator), exporters_(exporters) {
  std::set<std::string> names;
  for (const Shared<Exporter>& exporter : exporters) {
    if (!exporter) fail("One of the exporters is a null pointer.");
    if (!names.insert(exporter->name()).second) {
      fail("Two exporters are named {}, and would share a folder. Give each a name of its own.",
           quote(exporter->name()));
    }
  }
  for (const Shared<Exporter>& exporter : exporters) {
    exporter->begin(estimator, export_folder(estimator.model_dir(), exporter->name()), eval_name);
  }
}

void Exporting::offer(const std::string& checkpoint, const EvaluateResult& result, bool is_final) {
  if (std::exchange(checkpoint_, checkpoint) != checkpoint) results_.assign(exporters_.size(), std::nullopt);
  for (size_t i = 0; i < exporters_.size(); ++i) {
    const std::string folder = export_folder(estimator_.model_dir(), exporters_[i]->name());
    if (auto made = exporters_[i]->export_model(estimator_, folder, checkpoint, result, is_final)) {
      results_[i] = std::move(made);
    }
  }
}

}  // namespace reckon
