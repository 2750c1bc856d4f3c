#include "job/requested_job.h"

#include "base/files.h"
#include "job/changes.h"
#include "job/fit/fit.h"
#include "job/foreign_folder.h"
#include "job/saved_job.h"
#include "job/shorthand.h"
#include "job/stored_tables.h"
#include "reckon/base/threads.h"
#include "reckon/checkpoint/checkpoint.h"

namespace reckon::job {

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

std::optional<Job> trained_job(const std::string& model_dir) {
  if (!path_exists(SavedJob::path_in(model_dir)) || !latest_checkpoint(model_dir)) return std::nullopt;
  return SavedJob::as_job(SavedJob::read_from(model_dir).value());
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

}  // namespace reckon::job
