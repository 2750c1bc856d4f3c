#include "job/commands.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/files.h"
#include "checkpoint/folder.h"
#include "estimator/exporting.h"
#include "formats/numbers.h"
#include "job/audit/audit.h"
#include "job/changes.h"
#include "job/export_predictions.h"
#include "job/exports.h"
#include "job/fit/fit.h"
#include "job/foreign_folder.h"
#include "job/input.h"
#include "job/probe.h"
#include "job/saved_job.h"
#include "job/schedule.h"
#include "job/shorthand.h"
#include "job/stored_tables.h"
#include "reckon/base/threads.h"
#include "reckon/checkpoint/checkpoint.h"
#include "saved_model/folder.h"

namespace reckon::job {
namespace {

// Each rank would train alone, and all would write to one folder.
void refuse_mpi() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    const char* ranks = std::getenv(variable);
    if (ranks != nullptr && parse_integer(ranks) > 1) {
      fail<Unimplemented>("Training under mpirun ({}={}) is not supported in this version of Reckon. Run one process.",
                          variable, ranks);
    }
  }
}

Job job_as_requested(Yaml document, const Request& request) {
  if (Setting(document).is_map()) {
    for (const std::string& assignment : request.overrides) apply_override(document, assignment);
  }
  expand_shorthand(document);
  adopt_compat(document, request.model_dir);
  if (!request.job_file.empty()) adopt_lists(document);
  return read_job(std::move(document));
}

void check_files(const Setting& paths) {
  for (const Setting& path : paths.items()) path.blame([&] { return glob_files(path.path()); });
}

// The job that the folder's checkpoint was trained with. A folder that TensorFlow wrote has none.
std::optional<Job> trained_job(const std::string& model_dir) {
  const std::string path = SavedJob::path_in(model_dir);
  if (!path_exists(path) || !latest_checkpoint(model_dir)) return std::nullopt;
  return read_job(read_yaml(path));
}

void refuse_to_overwrite_own_job(const std::string& model_dir) {
  const std::string path = SavedJob::path_in(model_dir);
  if (path_exists(path) && read_yaml(path).find("version") == nullptr) {
    fail<FailedPrecondition>(
        "{} was not written by reckon train, which would overwrite it. Rename it, or choose another --model-dir.",
        path);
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

Job complete(Job job, const std::optional<Job>& trained, const std::string& model_dir) {
  set_num_threads(job.threads);
  if (!trained) return fit_job(std::move(job));
  job = reuse_fitted(std::move(job), *trained);
  if (const auto misfit = find_misfit(job, *trained, model_dir)) {
    fail<FailedPrecondition>("{} Undo that change, or train in a new --model-dir.", *misfit);
  }
  return fit_columns(std::move(job));  // Only a new weight column can be left to fit.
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

}  // namespace

struct Training::State {
  Job job;
  Estimator estimator;
  std::shared_ptr<SaveJobHook> saver;
};

Training::Training(const Request& request) {
  refuse_mpi();
  Job job = job_as_requested(
      request.job_text.empty() ? read_yaml(request.job_file) : parse_yaml(request.job_text, {request.job_file, "."}),
      request);
  if (job.data.train.empty()) job["data"]["train"].refuse("is missing. Set it to the table to train on.");
  check_files(job["data"]["train"]);
  check_files(job["data"]["eval"]);
  expect_features(job);
  refuse_to_overwrite_own_job(request.model_dir);

  std::optional<Job> trained = trained_job(request.model_dir);
  const bool is_bound = trained && !has_learned_nothing(request.model_dir);
  job = complete(std::move(job), is_bound ? trained : std::nullopt, request.model_dir);
  if (trained) protect_the_best(job, *trained, request.model_dir);
  probe_eval_files(job);
  const Estimator estimator = make_estimator(job, request.model_dir);
  check_evaluations(job, estimator);
  if (trained && !is_bound && find_misfit(job, *trained, request.model_dir)) {
    notice("{} holds only the initial weights of another model, so they are replaced.", request.model_dir);
    remove_checkpoints(request.model_dir);
    trained.reset();
  }
  check_warm_start(job, trained, request.model_dir);
  SavedJob saved(job);
  for (const std::string& doubt : job.doubts) notice("{}", doubt);
  if (const Names changes = trained ? list_changes(trained->document, saved.document()) : Names(); !changes.empty()) {
    notice("Taking these changes to {}: {}.", SavedJob::path_in(request.model_dir), fmt::join(changes, ", "));
  }
  state_ = std::make_unique<State>(std::move(job), estimator,
                                   std::make_shared<SaveJobHook>(std::move(saved), request.model_dir));
}

Training::~Training() = default;

std::optional<int64_t> Training::last_step() const { return estimate_last_step(state_->job); }

JobResult Training::run(Observers observers) {
  const auto& [job, estimator, saver] = *state_;
  observers.train_hooks.insert(observers.train_hooks.begin(), saver);
  const Exporters exporters = job.exports.final ? Exporters(final_exporter(job)) : Exporters();
  Exporting exporting(estimator, exporters, /*eval_name=*/"");
  state_->job.data.audit = std::make_shared<Audit>(job.model);
  JobResult trained = run_schedule(job, estimator, observers);
  std::exchange(state_->job.data.audit, nullptr)->conclude();
  if (!saver->has_saved()) {
    // There was nothing left to train. If nothing has loaded the checkpoint into this model yet, one batch does.
    if (!trained.evaluation) {
      std::ignore = estimator.predict([&] { return prediction_batches(job, job.data.train, {}); }).begin();
    }
    saver->save();
  }
  if (!job.exports.final || observers.is_interrupted()) return trained;

  const EvaluateResult scores =
      trained.evaluation.value_or(EvaluateResult{.global_step = trained.training.global_step});
  const std::string chosen = chosen_checkpoint(job, estimator.model_dir());
  exporting.offer(chosen.empty() ? *estimator.latest_checkpoint() : chosen, scores, /*is_final=*/true);
  trained.export_dir = *exporting.results().front();
  const std::vector<ExportVersion> best = list_versions(export_folder(estimator.model_dir(), kBestExports));
  if (job.exports.best && !best.empty()) trained.best_export_dir = best.back().path;
  return trained;
}

Job job_for_inference(const Request& request) {
  const std::string& folder = request.model_dir;
  if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored)) {
    if (path_exists(folder + ".index")) {
      fail("{} is one checkpoint. Give its folder, whose file \"checkpoint\" names the one that is used.", folder);
    }
    fail<NotFound>("There is no folder {}. Give the --model-dir of an earlier reckon train.", folder);
  }
  if (!latest_checkpoint(folder)) {
    fail<NotFound>("{0} holds no checkpoint. Train first, with: reckon train JOB.yaml --model-dir {0}", folder);
  }
  const std::optional<Job> trained = trained_job(folder);
  if (request.job_file.empty() && !trained) {
    fail<NotFound>("{} has a checkpoint but no job.yaml. Describe its model in a job file, and pass that with --job.",
                   folder);
  }
  Yaml document = request.job_file.empty() ? trained->document : read_yaml(request.job_file);
  // `eval.steps` shortens the evaluation after training. Here it takes a --set to leave rows out.
  if (Yaml* eval = document.find("eval"); eval != nullptr && eval->find("steps") != nullptr) eval->set("steps", {});
  Job job = complete(job_as_requested(std::move(document), request), trained, folder);
  job.data.layout_is_overridden = overrides_layout(request.overrides);
  return job;
}

EvaluateResult evaluate(const Request& request, const Names& files) {
  if (holds_exports(request.model_dir)) {
    fail(
        "{0} is an export, which holds no loss or metrics. Evaluate the model folder that it came from, or score the "
        "output of: reckon predict {0} --data FILE --keep LABEL",
        request.model_dir);
  }
  Job job = job_for_inference(request);
  const Rows rows = files.empty() ? job.data.evaluation_rows() : Rows(files);
  if (rows.files.empty()) job["data"]["eval"].refuse("is not set. Name the table to evaluate with --data.");
  if (files.empty()) check_files(job["data"][job.data.eval.empty() ? "train" : "eval"]);
  // Early stopping goes by all that is in eval/, and this may be an evaluation of other rows.
  const EvaluateOptions options{.steps = job.eval.steps,
                                .checkpoint_path = chosen_checkpoint(job, request.model_dir),
                                .name = job.train.early_stopping || job.eval.uses_best ? "manual" : ""};
  const auto input_fn = [&] { return evaluation_batches(job, rows); };
  job.data.audit = std::make_shared<Audit>(job.model);
  EvaluateResult result = make_estimator(job, request.model_dir).evaluate(input_fn, options);
  job.data.audit->conclude();
  return result;
}

Predictions predict(const Request& request, const Names& files, const Names& kept) {
  if (holds_exports(request.model_dir)) return predict_from_export(request, files, kept);
  Job job = job_for_inference(request);
  job.data.audit = std::make_shared<Audit>(job.model);
  if (!request.signature.empty()) fail("--signature is for an export, and {} is a model folder.", request.model_dir);
  PredictOptions options{.checkpoint_path = chosen_checkpoint(job, request.model_dir), .yield_single_examples = false};
  std::ranges::transform(kept, std::back_inserter(options.forward_features), kept_key);
  const Dataset batches = prediction_batches(job, files, kept);
  return make_estimator(job, request.model_dir).predict([batches] { return Input(batches); }, options);
}

std::string export_model(const Request& request, const std::string& base) {
  if (holds_exports(request.model_dir)) {
    fail("{} is an export already. Give the model folder, which has the checkpoints.", request.model_dir);
  }
  const Job job = job_for_inference(request);
  return export_job(job, make_estimator(job, request.model_dir), base);
}

}  // namespace reckon::job
