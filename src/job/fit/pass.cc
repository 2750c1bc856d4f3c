// The one pass over the training rows.

#include <algorithm>
#include <limits>
#include <map>

#include "job/fit/fit.h"
#include "job/fit/record.h"
#include "job/fit/summaries.h"
#include "job/input.h"
#include "job/probe.h"
#include "reckon/ops/array.h"

namespace reckon::job {
namespace {

constexpr int64_t kRowsAtOnce = 1024;

class FittingPass {
 public:
  explicit FittingPass(const Job& job) : job_(job) {
    // Boundaries come first, since they make their source keep a sample.
    for (const auto& [name, column] : job.model.columns) {
      if (!column.as<BucketDetails>() || is_fitted(column.details)) continue;
      track_numbers(job.model.columns.at(column.parts.front()), /*is_sampled=*/true);
    }
    for (const auto& [name, column] : job.model.columns) {
      if (is_fitted(column.details)) continue;
      if (const auto* numeric = column.as<NumericDetails>()) track_numbers(column, numeric->transform.lacks_scale());
      if (const auto* vocabulary = column.as<VocabularyDetails>()) {
        terms_.try_emplace(name, read(*column.field), TermSummary(*vocabulary));
      }
    }
    if (job.model.head.lacks_label_scale) {
      const int64_t size = std::get<RegressorOptions>(job.model.head.options).label_dimension;
      const Transform transform{.steps = {Transform::Step::kStandardize}};
      label_.emplace(NumericDetails{.size = size, .defaults = std::vector(size, 0.0), .transform = transform},
                     /*is_sampled=*/false);
    }
  }

  void run() {
    for (const Nest& batch : labelled_rows(job_, job_.data.training_rows(), fields_).batch(kRowsAtOnce)) {
      const Nest& features = batch.at(0);
      for (auto& [name, tracked] : numbers_) tracked.summary.add(features.at(tracked.feature));
      for (auto& [name, tracked] : terms_) tracked.summary.add(features.at(tracked.feature));
      if (!label_) continue;
      Tensors parts = {batch.at(1)};
      for (const CsvField& other : std::span(job_.model.labels).subspan(1)) parts.push_back(features.at(other.name));
      label_->add(stack(parts, 1));
    }
  }

  void record(Yaml& document) const {
    for (const auto& [name, column] : job_.model.columns) {
      if (!is_fitted(column.details)) record_column(document, column, fitted(column));
    }
    if (!label_) return;
    const Transform scale = label_->fitted().transform;
    record_label_scale(document, {scale.mean, scale.stddev});
  }

 private:
  template <class Summary>
  struct Tracked {
    std::string feature;
    Summary summary;
  };

  std::string read(const CsvField& field) {
    if (std::ranges::count(fields_, field.name, &CsvField::name) == 0) fields_.push_back(field);
    return field.name;
  }

  void track_numbers(const UsedColumn& column, bool is_sampled) {
    if (numbers_.contains(column.name)) return;
    const NumericDetails& details = *column.as<NumericDetails>();
    if (is_sampled && details.size > NumericSummary::kMostSampledElements) {
      job_["columns"][column.name].refuse(
          "has {} elements, and a scale or boundaries can be fitted for at most {}. Give them in the job.",
          details.size, NumericSummary::kMostSampledElements);
    }
    CsvField field = *column.field;
    if (details.fills_with_mean) {
      field.name += ", to be fitted";
      field.default_value = std::numeric_limits<double>::quiet_NaN();
      if (is_integer(field.dtype)) field.dtype = DType::kFloat64;
    }
    numbers_.try_emplace(column.name, read(field), NumericSummary(details, is_sampled));
  }

  [[nodiscard]] ColumnDetails fitted(const UsedColumn& column) const {
    if (column.as<NumericDetails>()) return numbers_.at(column.name).summary.fitted();
    if (const auto* buckets = column.as<BucketDetails>()) {
      const NumericSummary& source = numbers_.at(column.parts.front()).summary;
      return BucketDetails{buckets->num_buckets,
                           quantile_boundaries(source.transformed_sample(), buckets->num_buckets)};
    }
    VocabularyDetails vocabulary = terms_.at(column.name).summary.fitted();
    if (vocabulary.terms->empty()) {
      notice("The column {} has no terms: no value of {} comes {} in the training rows.", quote(column.name),
             quote(column.field->source),
             vocabulary.min_count == 1 ? "at all" : fmt::format("{} times", vocabulary.min_count));
    } else if (std::ssize(*vocabulary.terms) == VocabularyDetails::kUsualMaxSize) {
      notice("The column {} keeps only its {} commonest terms. For more, raise its max_size or make it a hash_bucket.",
             quote(column.name), vocabulary.terms->size());
    }
    return vocabulary;
  }

  const Job& job_;
  std::vector<CsvField> fields_;
  // By the names of the columns.
  std::map<std::string, Tracked<NumericSummary>> numbers_;
  std::map<std::string, Tracked<TermSummary>> terms_;
  std::optional<NumericSummary> label_;
};

// The first key that asks for fitting, and what to write instead.
std::optional<std::pair<Setting, std::string_view>> first_to_fit(const Job& job) {
  for (const auto& [name, column] : job.model.columns) {
    if (is_fitted(column.details)) continue;
    const Setting entry = job["columns"][name];
    const auto* numeric = column.as<NumericDetails>();
    if (column.as<BucketDetails>()) return {{entry["num_buckets"], "give the column boundaries"}};
    if (numeric == nullptr) return {{entry, "give the column its vocabulary"}};
    if (numeric->defaults.empty()) return {{entry["default_value"], "make it a number"}};
    return {{entry["transform"],
             numeric->transform.lacks_scale() ? "give the column a scale" : "give the column a mean and stddev"}};
  }
  if (job.model.head.lacks_label_scale) return {{job["model"]["label_transform"], "give label_mean and label_stddev"}};
  return std::nullopt;
}

}  // namespace

Job fit_columns(Job job) {
  const auto wanted = first_to_fit(job);
  if (!wanted) return job;
  if (job.data.train.empty() || has_pipe(job.data.train)) {
    wanted->first.refuse("needs a pass of its own over data.train. Set that to files, not a pipe, or {}.",
                         wanted->second);
  }
  FittingPass pass(job);
  pass.run();
  pass.record(job.document);
  return read_job(std::move(job.document));
}

}  // namespace reckon::job
