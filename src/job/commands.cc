#include "job/commands.h"

#include <algorithm>
#include <filesystem>

#include "base/files.h"
#include "job/audit/audit.h"
#include "job/devices.h"
#include "job/export_predictions.h"
#include "job/exports.h"
#include "job/foreign_folder.h"
#include "job/input.h"
#include "job/requested_job.h"
#include "job/schedule.h"
#include "job/stored_tables.h"
#include "reckon/checkpoint/checkpoint.h"
#include "saved_model/folder.h"

namespace reckon::job {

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
  const auto sets_devices = [](const std::string& assignment) { return assignment.starts_with("run.devices="); };
  infer_on_device(job, /*is_asked_for=*/std::ranges::any_of(request.overrides, sets_devices));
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
