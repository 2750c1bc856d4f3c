// A job from a table. Each step reads the table's profile, and writes its part of the draft with its reasons.
#pragma once

#include <cstdint>
#include <string>

#include "job/infer/draft.h"
#include "profile/profile.h"
#include "reckon/job/jobs.h"

namespace reckon::job {

/// As `infer_job`. With `will_train` it leaves to training the notices that training gives anyway.
std::string infer(const Names& tables, const InferOptions& options, bool will_train);

struct Target {
  Task task;
  int64_t outputs = 1;  ///< Logits for each row.
  std::string reason;   ///< "income has 2 classes: ..."
};

/// Throws InvalidArgument if the label cannot be learned, or not as `task`.
Target choose_target(const profile::Table& table, std::optional<Task> task, const std::string& path);
/// How the label is read, and the keys of `model` that follow from it, but for classes that the user lists.
void write_target(Draft& draft, const profile::Table& table, const Target& target, bool has_own_classes);
/// Makes one class of labels that differ only by case or a final dot, in the draft and in the profile.
void join_classes(Draft& draft, profile::Field& label);
/// Maps those labels of `eval` that differ from a class only by case or punctuation.
void reconcile_labels(Draft& draft, const profile::Field& label, const Names& eval, CsvOptions options);

/// Has the field's stray cells read as missing, and says so. Throws InvalidArgument if its spelling is in doubt.
void settle_spelling(Draft& draft, const profile::Field& field);
/// Its entries in `data.types` and `data.lists`, where it needs them.
void declare_field(Draft& draft, const profile::Field& field);

/// Fewer rows get a linear model.
inline constexpr int64_t kFewestRowsForNetwork = 200;

/// What the columns give a model.
struct Inputs {
  bool has_network = false;
  int64_t linear_weights = 0;  ///< Roughly, for each logit.
};

/// Throws InvalidArgument if no field is of use.
Inputs write_columns(Draft& draft, const profile::Table& table, const Target& target, const std::string& path);

/// The model, the holdout and the schedule.
void write_training(Draft& draft, const profile::Table& table, const Target& target, const Inputs& inputs,
                    bool has_eval);

}  // namespace reckon::job
