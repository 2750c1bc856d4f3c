// A model folder that TensorFlow wrote has no job.yaml, so only its checkpoint can say what model it holds.
#pragma once

#include <string>

#include "job/job.h"

namespace reckon::job {

/// Where the job leaves `model.compat` open, sets it to the version that trained the folder.
void adopt_compat(Yaml& document, const std::string& model_dir);

/// In such a folder, it refuses a checkpoint that has weights beyond those of the job's model. The model would give
/// other numbers without them, and training would lose them.
Estimator make_estimator(const Job& job, const std::string& model_dir);

}  // namespace reckon::job
