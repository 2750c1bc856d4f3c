// One run of `reckon train`.
#include <fmt/ranges.h>

#include "base/files.h"
#include "checkpoint/folder.h"
#include "checkpoint/saving.h"
#include "estimator/exporting.h"
#include "estimator/take_part.h"
#include "job/audit/audit.h"
#include "job/changes.h"
#include "job/devices.h"
#include "job/exports.h"
#include "job/foreign_folder.h"
#include "job/input.h"
#include "job/probe.h"
#include "job/requested_job.h"
#include "job/saved_job.h"
#include "job/schedule.h"
#include "job/stored_tables.h"
#include "reckon/base/threads.h"
#include "reckon/checkpoint/checkpoint.h"
#include "saved_model/folder.h"

namespace reckon::job {
namespace {

void refuse_to_overwrite_own_job(const std::string& model_dir) {
  const std::optional<Yaml> found = SavedJob::read_from(model_dir);
  if (found && found->find("version") == nullptr) {
    fail<FailedPrecondition>(
        "{} was not written by reckon train, which would overwrite it. Rename it, or choose another --model-dir.",
        SavedJob::path_in(model_dir));
  }
}

// A run that diverges early leaves only its initial weights. Neither they nor its statistics bind a mended job.
bool has_learned_nothing(const std::string& model_dir) {
  return list_checkpoints(model_dir) == Names{checkpoint_prefix(model_dir, 0)};
}

// A mistake in the job spoils both sets of files, and is then reported in the training ones.
void probe_eval_files(const Job& job) {
  const auto probe_files = [&](const Names& files) { probe(files, [&] { return evaluation_batches(job, files); }); };
  try {
    if (!job.data.eval.empty()) probe_files(job.data.eval);
  } catch (const InvalidArgument&) {
    probe_files(job.data.train);
    throw;
  }
}

void check_warm_start(const Job& job, const std::optional<Job>& trained, const std::string& model_dir) {
  if (!job.warm_start) return;
  const std::string& source = job.warm_start->ckpt_to_initialize_from;
  if (!latest_checkpoint(model_dir)) {
    job["model"]["warm_start_from"].blame([&] { return find_checkpoint(source); });
  } else if (!trained || !trained->warm_start || trained->warm_start->ckpt_to_initialize_from != source) {
    notice("{} already has a checkpoint, so model.warm_start_from has no effect. Use a new --model-dir.", model_dir);
  }
}

void protect_the_best(const Job& job, const Job& trained, const std::string& model_dir) {
  const std::optional<std::string> key = find_other_eval_rows(job, trained);
  if (!key) return;
  const std::string exports = export_folder(model_dir, kBestExports);
  const bool has_checkpoints = !best_checkpoints(model_dir).empty();
  if (!has_checkpoints && (!job.exports.best || list_versions(exports).empty())) return;
  fail<FailedPrecondition>(
      "{} has changed, and {} is ranked on the old rows. Move that away to start a new one, or use reckon evaluate "
      "--data to try other rows.",
      *key, has_checkpoints ? join_path(model_dir, "best") : exports);
}

// The job replaces the folder's only once the checkpoint has loaded and the input has given a batch.
class SaveJobHook : public Hook {
 public:
  SaveJobHook(SavedJob job, std::string model_dir) : job_(std::move(job)), model_dir_(std::move(model_dir)) {}

  void after_create_session(RunContext&) override { save(); }
  [[nodiscard]] Due next_due(const RunContext&) const override { return {}; }

  [[nodiscard]] bool has_saved() const { return has_saved_; }
  void save() {
    job_.write_to(model_dir_);
    has_saved_ = true;
  }

 private:
  SavedJob job_;
  std::string model_dir_;
  bool has_saved_ = false;
};

/// The part of the only process, or of the chief.
class Training {
 public:
  /// Checks all that can be checked without training, and fits what the job leaves out. Writes nothing.
  Training(Job job, const std::string& model_dir);

  [[nodiscard]] const Job& job() const { return job_; }
  JobResult run(Hooks hooks, const Observers& observers);

 private:
  Job job_;
  std::optional<Estimator> estimator_;
  std::shared_ptr<SaveJobHook> saver_;
};

Training::Training(Job job, const std::string& model_dir) {
  if (job.data.train.empty()) job["data"]["train"].refuse("is missing. Set it to the table to train on.");
  check_files(job["data"]["train"]);
  check_files(job["data"]["eval"]);
  expect_features(job);
  refuse_to_overwrite_own_job(model_dir);

  std::optional<Job> trained = trained_job(model_dir);
  const bool is_bound = trained && !has_learned_nothing(model_dir);
  job = complete(std::move(job), is_bound ? trained : std::nullopt, model_dir);
  train_on_devices(job);
  if (trained) protect_the_best(job, *trained, model_dir);
  probe_eval_files(job);
  check_evaluations(job, estimator_.emplace(make_estimator(job, model_dir)));
  if (trained && !is_bound && find_misfit(job, *trained, model_dir)) {
    notice("{} holds only the initial weights of another model, so they are replaced.", model_dir);
    remove_checkpoints(model_dir);
    trained.reset();
  }
  check_warm_start(job, trained, model_dir);
  SavedJob saved(job);
  for (const std::string& doubt : job.doubts) notice("{}", doubt);
  if (const Names changes = trained ? list_changes(trained->document, saved.document()) : Names(); !changes.empty()) {
    notice("Taking these changes to {}: {}.", SavedJob::path_in(model_dir), fmt::join(changes, ", "));
  }
  job_ = std::move(job);
  saver_ = std::make_shared<SaveJobHook>(std::move(saved), model_dir);
}

JobResult Training::run(Hooks hooks, const Observers& observers) {
  const Estimator& estimator = *estimator_;
  hooks.insert(hooks.begin(), saver_);
  const Exporters exporters = job_.exports.final ? Exporters(final_exporter(job_)) : Exporters();
  Exporting exporting(estimator, exporters, /*eval_name=*/"");
  job_.data.audit = std::make_shared<Audit>(job_.model);
  JobResult trained = run_schedule(job_, estimator, std::move(hooks), observers);
  if (trained.evaluation && !observers.is_interrupted()) {
    evaluate_chosen(job_, estimator, observers, *trained.evaluation);
  }
  std::exchange(job_.data.audit, nullptr)->conclude();
  if (!saver_->has_saved()) {
    // There was nothing left to train. If nothing has loaded the checkpoint into this model yet, one batch does.
    if (!trained.evaluation) {
      std::ignore = estimator.predict([&] { return prediction_batches(job_, job_.data.train, {}); }).begin();
    }
    saver_->save();
  }
  if (!job_.exports.final || observers.is_interrupted()) return trained;

  const EvaluateResult scores =
      trained.evaluation.value_or(EvaluateResult{.global_step = trained.training.global_step});
  const std::string chosen = chosen_checkpoint(job_, estimator.model_dir());
  exporting.offer(chosen.empty() ? *estimator.latest_checkpoint() : chosen, scores, /*is_final=*/true);
  trained.export_dir = *exporting.results().front();
  const std::vector<ExportVersion> best = list_versions(export_folder(estimator.model_dir(), kBestExports));
  if (job_.exports.best && !best.empty()) trained.best_export_dir = best.back().path;
  return trained;
}

// Only the chief acts on the rest, which it can therefore change while the workers wait.
std::string recipe_of(Yaml document) {
  for (const char* section : {"eval", "export", "run"}) document.erase(section);
  if (Yaml* data = document.find("data")) data->erase("eval");
  if (Yaml* train = document.find("train")) {
    train->erase("max_steps");
    train->erase("early_stopping");
  }
  return format_yaml(document);
}

// The others run the job as the chief has fitted it.
void assist(const std::string& fitted, const std::string& model_dir, const Observers& observers) {
  Job job = read_job(parse_yaml(fitted, {"the chief's job", ".", /*has_lines=*/false}));
  train_on_devices(job);
  run_schedule(job, make_estimator(job, model_dir), observers.on_start({.is_chief = false}), observers);
}

}  // namespace

std::optional<JobResult> train(const Request& request, const Observers& observers) {
  Job job = job_as_requested(
      request.job_text.empty() ? read_yaml(request.job_file) : parse_yaml(request.job_text, {request.job_file, "."}),
      request);
  set_num_threads(job.threads);
  if (job.config.task_type() != "ps") train_on_devices(job);
  RunConfig config = job.config;
  config.model_dir = request.model_dir;
  const Mission mission{
      .job = format_yaml(job.document), .recipe = recipe_of(job.document), .is_interrupted = observers.is_interrupted};

  std::optional<JobResult> result;
  take_part(config, mission, [&](const Strategy& strategy) {
    std::optional<Training> training;
    const std::string fitted =
        strategy.from_chief([&] { return portable_text(training.emplace(std::move(job), request.model_dir).job()); });
    if (!training) return assist(fitted, request.model_dir, observers);
    result = training->run(
        observers.on_start({.last_step = estimate_last_step(training->job(), strategy.batches_in_step())}), observers);
  });
  return result;
}

}  // namespace reckon::job
