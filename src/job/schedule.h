// When a job evaluates, and when it stops.
#pragma once

#include "job/commands.h"
#include "job/job.h"

namespace reckon::job {

/// Refuses the keys that need evaluations which the job cannot make, or metrics that its model does not have.
void check_evaluations(const Job& job, const Estimator& estimator);

JobResult run_schedule(const Job& job, const Estimator& estimator, Observers observers);

/// The `checkpoint_path` of the job's model: the best one with `eval.keep_best.use`, or else empty, for the newest.
std::string chosen_checkpoint(const Job& job, const std::string& model_dir);

}  // namespace reckon::job
