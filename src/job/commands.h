// What the `reckon` command does with a job and a model folder, without the parsing and the printing.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "job/kept_key.h"
#include "reckon/job/jobs.h"

namespace reckon::job {

struct Request {
  std::string model_dir;
  std::string job_file;                ///< Empty: the one in the model folder.
  std::vector<std::string> overrides;  ///< Each "a.b=VALUE".
  std::string signature;               ///< To predict from an export with. Empty: the one that suits the files.
  std::string job_text;                ///< Stands for the contents of `job_file`, which then only names it.
};

/// When the job has been checked and fitted.
struct Start {
  bool is_chief = true;
  std::optional<int64_t> last_step = std::nullopt;  ///< At which training is expected to end, if that can be told.
};

/// How the command takes part in training.
struct Observers {
  /// Returns hooks for training.
  std::function<Hooks(const Start&)> on_start = [](const Start&) { return Hooks(); };
  Hooks eval_hooks;
  /// Gets each evaluation of a job that asks for more than the final one, with only the metrics worth a glance.
  std::function<void(const EvaluateResult&)> on_evaluation = [](const EvaluateResult&) {};
  /// Whether training was stopped from outside, so that its last checkpoint is not the final model.
  std::function<bool()> is_interrupted = [] { return false; };
};

/// One run of `reckon train`. Of several processes, only the chief has a result.
std::optional<JobResult> train(const Request& request, const Observers& observers = {});

struct Job;

/// The fitted job of a folder that has a checkpoint.
Job job_for_inference(const Request& request);

/// Over all of `files`, or without any over the job's `data.eval`.
EvaluateResult evaluate(const Request& request, const std::vector<std::string>& files);

/// Whole batches. Each of the `kept` fields is in them too, under its `kept_key`, as a vector of strings.
/// The folder may also be an export, or hold numbered ones.
Predictions predict(const Request& request, const std::vector<std::string>& files,
                    const std::vector<std::string>& kept);

/// Exports the newest checkpoint as the next version in `base`, and returns its path.
std::string export_model(const Request& request, const std::string& base);

}  // namespace reckon::job
