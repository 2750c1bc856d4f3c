#include "reckon/job/jobs.h"

#include "job/commands.h"
#include "job/infer/infer.h"

namespace reckon {

std::string infer_job(const std::string& table, const InferOptions& options) {
  return job::infer({table}, options, /*will_train=*/false);
}

JobResult train_job(const std::string& job, const std::string& model_dir) {
  return job::train({.model_dir = model_dir, .job_file = "the job", .job_text = job}).value_or(JobResult());
}

EvaluateResult evaluate_job(const std::string& model_dir, const std::vector<std::string>& tables) {
  return job::evaluate({.model_dir = model_dir}, tables);
}

Predictions predict_job(const std::string& model_dir, const std::vector<std::string>& tables) {
  return job::predict({.model_dir = model_dir}, tables, /*kept=*/{});
}

}  // namespace reckon
