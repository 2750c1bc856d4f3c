// When a job evaluates, and when it stops.
#pragma once

#include "job/commands.h"
#include "job/job.h"

namespace reckon::job {

/// Refuses the keys that need evaluations which the job cannot make, or metrics that its model does not have.
void check_evaluations(const Job& job, const Estimator& estimator);

JobResult run_schedule(const Job& job, const Estimator& estimator, Hooks hooks, const Observers& observers);

/// Replaces the last evaluation, unless that was already of the job's model and on the rows of `data.eval`.
void evaluate_chosen(const Job& job, const Estimator& estimator, const Observers& observers, EvaluateResult& last);

/// The `checkpoint_path` of the job's model: the best one with `eval.keep_best.use`, or else empty, for the newest.
std::string chosen_checkpoint(const Job& job, const std::string& model_dir);

}  // namespace reckon::job
