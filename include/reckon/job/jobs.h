// What the `reckon` command does, from a program. A job is the text of a job file.
//
//   const std::string job = infer_job("customers.csv", {.label = "churned"});
//   const JobResult result = train_job(job, "models/churn");
//   for (const Nest& batch : predict_job("models/churn", {"new.csv"})) std::cout << batch.at("probabilities");
//
// Each function throws InvalidArgument for a fault in the job or the tables, with the place and the remedy.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reckon/estimator/estimator.h"

namespace reckon {

enum class Task { kClassification, kRegression };

struct InferOptions {
  std::string label;  ///< The field to predict.
  /// Unset: text, booleans and up to 20 whole numbers are classes, and other numbers a regression.
  std::optional<Task> task = std::nullopt;
  /// Tables to score the model on, and for nothing else. Without them, a fifth of the rows is held back.
  std::vector<std::string> eval;
  /// Each "a.b=VALUE", as for --set. Those of `data` also say how to read the table: "data.delimiter=;".
  std::vector<std::string> overrides;
};

/// Reads the table once, and chooses its columns, a model and how long to train. Returns the job with comments that
/// give the reasons. Its paths are absolute. `table` is a path or a pattern, of delimited text, Parquet or TFRecord.
std::string infer_job(const std::string& table, const InferOptions& options);

struct JobResult {
  TrainResult training;
  std::optional<EvaluateResult> evaluation;  ///< If the job has `data.eval` or `data.holdout`.
  std::string export_dir;                    ///< Of the final model, if it was exported.
  std::string best_export_dir;               ///< If the job has `export.best`.
};

/// Fits what the job leaves out, trains, evaluates and exports. It goes on from a checkpoint in `model_dir`.
/// Relative paths in `job` start at the working directory.
JobResult train_job(const std::string& job, const std::string& model_dir);

/// Over all the rows of `tables`, or without any over those that the folder's job evaluates on.
EvaluateResult evaluate_job(const std::string& model_dir, const std::vector<std::string>& tables = {});

/// Whole batches, with one result for each row, in order. `model_dir` may be an export.
Predictions predict_job(const std::string& model_dir, const std::vector<std::string>& tables);

}  // namespace reckon
