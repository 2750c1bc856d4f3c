#include "report/analysis/analysis.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.h"
#include "checkpoint/damage.h"
#include "checkpoint/held.h"
#include "job/audit/audit.h"
#include "job/export_predictions.h"
#include "job/foreign_folder.h"
#include "job/probe.h"
#include "job/schedule.h"
#include "reckon/checkpoint/checkpoint.h"
#include "report/analysis/assessment.h"
#include "report/analysis/doubts.h"
#include "report/analysis/fields.h"
#include "report/analysis/importance.h"
#include "report/analysis/job_text.h"
#include "report/analysis/learning.h"
#include "report/analysis/sample.h"
#include "report/analysis/scoring.h"
#include "report/analysis/weights.h"
#include "report/wording.h"

namespace reckon::report {
namespace {

constexpr size_t kMostSampledRows = 20'000;
constexpr int64_t kMostSampledBytes = 32 << 20;

using Figures = std::map<std::string, double>;

std::vector<Score> headline(const Subject& subject, const Figures& metrics, const Figures& baseline) {
  Names wanted{metrics.contains("auc_exact") ? "auc_exact" : "auc",
               "accuracy",
               "average_loss",
               "auc_precision_recall",
               "precision",
               "recall"};
  if (subject.classifier() == nullptr) {
    wanted = metrics.contains("rmse") ? Names{"rmse", "mae", "r2"} : Names{"average_loss"};
  }
  std::vector<Score> scores;
  for (const std::string& name : wanted) {
    if (!metrics.contains(name)) continue;
    scores.push_back(
        {name, metrics.at(name), baseline.contains(name) ? std::optional(baseline.at(name)) : std::nullopt});
  }
  return scores;
}

class Analyst {
 public:
  Analyst(const Subject& subject, Findings& findings)
      : subject_(subject), data_(subject.job.data), findings_(findings) {}

  void study(const Names& files) {
    if (files.empty()) {
      score_own_rows();
    } else {
      score(files, "of");
    }
    HashedValues hashed;
    const auto describe = [&](const job::Rows& rows) {
      describe_fields(subject_.job, rows.files, unknown_, findings_);
      hashed = HashedValues(subject_.job, rows);
    };
    if (const auto fault = attempt(data_.train, describe)) {
      const bool has_other = !attempt(files.empty() ? data_.eval : files, describe);
      complain(has_other ? "The columns are described from the scored rows, and not from the training ones."
                         : "There are no statistics of the columns.",
               *fault);
    }
    findings_.hashing = hashed.collisions();
    findings_.weights = largest_weights(subject_, hashed);
  }

 private:
  // Gives the reason, if the files are not there to be read again or no longer fit the job.
  static std::optional<std::string> attempt(const job::Rows& rows, FunctionRef<void(const job::Rows&)> read) {
    if (rows.files.empty()) return "The job names no such table.";
    try {
      if (job::has_pipe(rows.files)) {
        return fmt::format("{} is a pipe, which cannot be read again.", name_files(rows.files));
      }
      read(rows);
      return std::nullopt;
    } catch (const NotFound& error) {
      return error.what();
    } catch (const IoError& error) {
      return error.what();
    } catch (const InvalidArgument& error) {
      return error.what();
    }
  }

  void complain(std::string_view what_is_missing, std::string_view reason) {
    notice("{}", findings_.warnings.emplace_back(fmt::format("{} {}", what_is_missing, reason)));
  }

  void score_own_rows() {
    const bool is_unseen = !data_.evaluation_rows().files.empty();
    const char* relation = !is_unseen ? "from the training table" : data_.eval.empty() ? "held back from" : "of";
    const auto fault = attempt(is_unseen ? data_.evaluation_rows() : data_.training_rows(),
                               [&](const job::Rows& rows) { score(rows, relation); });
    if (fault) {
      findings_.scores = headline(subject_, recorded_metrics(subject_, findings_.global_step), {});
      findings_.rows = "the rows of an earlier evaluation";
      complain("There are no charts of the predictions. For those, name a table with --data.", *fault);
    } else if (!is_unseen) {
      findings_.warnings.emplace_back(
          "These scores are of the rows that the model was trained on, so it will do worse on new ones. Set "
          "data.holdout or data.eval, or name other rows with --data.");
    }
  }

  void score(const job::Rows& rows, std::string_view relation) {
    const auto assessment = subject_.classifier() != nullptr ? assess_classifier(subject_) : assess_regressor(subject_);
    RowSample sampler(kMostSampledRows, kMostSampledBytes);
    const EvaluateResult result = score_rows(subject_, rows, [&](const ScoredRows& batch) {
      assessment->add(batch);
      sampler.add(batch.parts, batch.count());
    });
    const ScoredRows sample{sampler.rows()};
    findings_.rows = fmt::format("{} {} {}", counted(result.examples, "row"), relation, name_files(rows.files));
    findings_.scores = headline(subject_, result.metrics, assessment->finish(sample, findings_));
    findings_.importances = permutation_importances(subject_, sample);
    for (const job::FieldShares& field : data_.audit->checkup(rows).fields) {
      if (field.unknown) unknown_[field.field] = field.unknown->share;
    }
  }

  const Subject& subject_;
  const job::Data& data_;
  Findings& findings_;
  Figures unknown_;
};

}  // namespace

Findings analyze(const job::Request& request, const Names& files) {
  const std::string& folder = request.model_dir;
  if (job::holds_exports(folder)) {
    fail("{} is an export, which has no metrics or history. Give the model folder that it came from.", folder);
  }
  job::Job job = job::job_for_inference(request);
  job.data.audit = std::make_shared<job::Audit>(job.model, /*speaks=*/false);
  const std::string best = job::chosen_checkpoint(job, folder);
  const HeldCheckpoint held(best.empty() ? folder : best);
  const std::string whole = held.read([](const std::string& prefix) { verify_checkpoint(prefix); });
  const Subject subject{job, job::make_estimator(job, folder), whole};
  Findings findings{.model_dir = folder,
                    .label = job.data.label.empty() ? "a label" : fmt::format("{}", fmt::join(job.data.label, ", ")),
                    .model_type = job.model.type,
                    .input_count = std::ssize(fields_behind(job.model.features)),
                    .parameter_count = count_parameters(subject),
                    .global_step = load_variable(subject.checkpoint, "global_step").item<int64_t>(),
                    .checkpoint = best.empty() ? "newest" : "best",
                    .is_weighted = static_cast<bool>(job["model"]["weight_column"]),
                    .learning = read_learning(subject),
                    .job = abridged_yaml(job.document)};
  Analyst(subject, findings).study(files);
  std::ranges::move(find_doubts(findings), std::back_inserter(findings.warnings));
  return findings;
}

}  // namespace reckon::report
