#include "job/foreign_folder.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "checkpoint/folder.h"
#include "checkpoint/stored_tensor.h"
#include "job/saved_job.h"

namespace reckon::job {
namespace {

// Each layer and column of a ready-made model has one of these, and no optimizer's variable ends in one.
constexpr std::array kWeightEndings{"/kernel", "/weights", "/embedding_weights", "/moving_mean"};

// A job.yaml without a version is the user's own, and nothing says that it fits the checkpoint.
std::optional<Yaml> job_left_by_train(const std::string& model_dir) {
  std::optional<Yaml> document = SavedJob::read_from(model_dir);
  if (document && document->find("version") == nullptr) document.reset();
  return document;
}

// Every Keras optimizer saves its decay, also one that has no slots.
bool has_keras_optimizer(const std::string& model_dir) {
  bool has_decay = false;
  const auto look = [&](const std::string& prefix) {
    has_decay =
        std::ranges::any_of(list_variables(prefix), [](const auto& entry) { return entry.first.ends_with("/decay"); });
  };
  read_checkpoint(model_dir, look, ReadFor::kTraining);
  return has_decay;
}

bool is_ready_made_weight(const std::string& name) {
  return (name.starts_with("dnn/") || name.starts_with("linear/")) &&
         std::ranges::any_of(kWeightEndings, [&](const char* ending) { return name.ends_with(ending); });
}

// Of the graph that is being built.
void refuse_unused_weights(const CheckpointReader& checkpoint) {
  std::map<std::string, Shape> unused = checkpoint.get_variable_to_shape_map();
  std::erase_if(unused, [](const auto& entry) { return !is_ready_made_weight(entry.first); });
  for (const Variable& variable : global_variables()) {
    if (!is_ready_made_weight(variable.name())) continue;
    const auto stored = unused.find(variable.name());
    if (stored == unused.end() || !stored->second.is_compatible_with(variable.shape())) {
      return;  // Restoring names that difference.
    }
    unused.erase(stored);
  }
  if (unused.empty()) return;
  const std::string& first = unused.begin()->first;
  fail<FailedPrecondition>(
      "The job does not fit the checkpoint {}: its model has no {}{}. {}, or warm-start a new --model-dir to use only "
      "part of the weights.",
      checkpoint.prefix(), first, unused.size() > 1 ? fmt::format(" (and {} more)", unused.size() - 1) : "",
      first.ends_with("/moving_mean") ? "Set model.batch_norm to true" : "Give the job all the columns and layers");
}

}  // namespace

void adopt_compat(Yaml& document, const std::string& model_dir) {
  if (!Setting(document).is_map()) return;
  if (const Setting model = Setting(document)["model"]; !model.is_map() || model["compat"]) return;
  if (std::error_code ignored; !std::filesystem::is_directory(model_dir, ignored)) return;
  if (!latest_checkpoint(model_dir)) return;

  if (const std::optional<Yaml> saved = job_left_by_train(model_dir)) {
    const Setting compat = Setting(*saved)["model"]["compat"];
    if (compat) document.find("model")->set("compat", Yaml::plain(compat.text()));
  } else if (!has_keras_optimizer(model_dir)) {
    notice("{} holds a model of TensorFlow 1 or tf.compat.v1, so model.compat is taken to be v1.", model_dir);
    document.find("model")->set("compat", Yaml::plain("v1"));
  }
}

Estimator make_estimator(const Job& job, const std::string& model_dir) {
  const EstimatorOptions options{.model_dir = model_dir,
                                 .config = job.config,
                                 .warm_start_from = job.warm_start ? WarmStartFrom(*job.warm_start) : WarmStartFrom()};
  Estimator estimator = job.model.make_estimator(options);
  if (job_left_by_train(model_dir)) return estimator;
  const auto checked = [model_fn = estimator.model_fn()](const Nest& features, const Nest& labels, Mode mode,
                                                         const HParams& params, const RunConfig& config) {
    EstimatorSpec spec = model_fn(features, labels, mode, params, config);
    if (const CheckpointReader* checkpoint = RestoringScope::checkpoint()) refuse_unused_weights(*checkpoint);
    return spec;
  };
  return Estimator(checked, options);
}

}  // namespace reckon::job
