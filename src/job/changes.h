// How a job differs from the one that a model folder was trained with.
#pragma once

#include <optional>
#include <string>

#include "job/job.h"

namespace reckon::job {

/// A sentence that names the first difference, if the weights of `trained` would mean something else in `job`.
std::optional<std::string> find_misfit(const Job& job, const Job& trained, const std::string& model_dir);

/// The key, if any, that makes `job` evaluate on other rows than `trained` did. Files that have only moved are the
/// same.
std::optional<std::string> find_other_eval_rows(const Job& job, const Job& trained);

/// Each key whose value differs, as "train.batch_size (40 -> 64)". Training for longer is not a change.
Names list_changes(const Yaml& before, const Yaml& after);

}  // namespace reckon::job
