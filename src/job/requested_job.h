// From a command's request and its model folder to the job that it runs.
#pragma once

#include "job/commands.h"
#include "job/job.h"

namespace reckon::job {

/// With the overrides applied and the short forms expanded.
Job job_as_requested(Yaml document, const Request& request);

/// The job that the folder's checkpoint was trained with. A folder that TensorFlow wrote has none.
std::optional<Job> trained_job(const std::string& model_dir);

/// Fills in what the job leaves out: from the `trained` one, which it must then fit, or else from its tables.
Job complete(Job job, const std::optional<Job>& trained, const std::string& model_dir);

/// Throws, naming the key, for a path that matches no file.
void check_files(const Setting& paths);

}  // namespace reckon::job
