#include <algorithm>
#include <ranges>

#include "base/files.h"
#include "job/fit/fit.h"
#include "job/fit/record.h"
#include "job/saved_job.h"

namespace reckon::job {
namespace {

bool read_same_fields(const UsedColumn& a, const UsedColumn& b) {
  return a.field->source == b.field->source && a.field->sources == b.field->sources;
}

// Whether `old`, a column of `trained`, has what `column` asks for. What else differs is for find_misfit to tell.
bool answers(const UsedColumn& old, const Job& trained, const UsedColumn& column, const Job& job) {
  if (old.details.index() != column.details.index() || !is_fitted(old.details)) return false;
  if (const auto *now = column.as<NumericDetails>(), *then = old.as<NumericDetails>(); now != nullptr) {
    return read_same_fields(column, old) && now->size == then->size && now->transform.steps == then->transform.steps &&
           (now->defaults.empty() ? then->fills_with_mean : now->defaults == then->defaults);
  }
  if (const auto *now = column.as<VocabularyDetails>(), *then = old.as<VocabularyDetails>(); now != nullptr) {
    return read_same_fields(column, old) && now->dtype == then->dtype && now->min_count == then->min_count &&
           now->max_size == then->max_size;
  }
  return column.as<BucketDetails>()->num_buckets == old.as<BucketDetails>()->num_buckets &&
         answers(trained.model.columns.at(old.parts.front()), trained, job.model.columns.at(column.parts.front()), job);
}

// A column may have been renamed.
const UsedColumn* find_answer(const Job& trained, const UsedColumn& column, const Job& job) {
  const auto namesake = trained.model.columns.find(column.name);
  if (namesake != trained.model.columns.end() && answers(namesake->second, trained, column, job)) {
    return &namesake->second;
  }
  for (const auto& [name, old] : trained.model.columns) {
    if (answers(old, trained, column, job)) return &old;
  }
  return nullptr;
}

bool reuse_classes(Job& job, const Job& trained) {
  const auto* now = std::get_if<ClassifierOptions>(&job.model.head.options);
  const auto* then = std::get_if<ClassifierOptions>(&trained.model.head.options);
  if (now == nullptr || then == nullptr || !now->label_vocabulary.empty()) return false;
  if (job["model"]["n_classes"] && now->n_classes != then->n_classes) return false;
  if (!then->label_vocabulary.empty()) {
    record_classes(job.document, then->label_vocabulary);
    return true;
  }
  if (now->n_classes == then->n_classes) return false;
  record_class_count(job.document, *then->n_classes);
  return true;
}

bool reuse_label_scale(Job& job, const Job& trained) {
  const auto* then = std::get_if<RegressorOptions>(&trained.model.head.options);
  if (!job.model.head.lacks_label_scale || then == nullptr) return false;
  if (std::ssize(then->label_mean) != std::get<RegressorOptions>(job.model.head.options).label_dimension) return false;
  record_label_scale(job.document, {then->label_mean, then->label_stddev});
  return true;
}

bool lacks_ids(const UsedColumn& column) { return column.column.num_buckets() && !is_fitted(column.details); }

// A checkpoint lies in its model folder, or in a folder within that.
std::optional<Job> job_of_checkpoint(std::string path) {
  for (int level = 0; level < 3; ++level, path = parent_folder(path)) {
    if (!path_exists(SavedJob::path_in(path))) continue;
    Yaml document = read_yaml(SavedJob::path_in(path));
    if (document.find("version") == nullptr || !path_exists(join_path(path, "checkpoint"))) break;
    return read_job(std::move(document));
  }
  return std::nullopt;
}

}  // namespace

Job inherit_ids(Job job) {
  if (!job.warm_start || std::ranges::none_of(job.model.columns | std::views::values, lacks_ids)) return job;
  const std::optional<Job> source = job_of_checkpoint(job.warm_start->ckpt_to_initialize_from);
  for (const auto& [name, column] : job.model.columns) {
    if (!lacks_ids(column)) continue;
    const UsedColumn* old = source ? find_answer(*source, column, job) : nullptr;
    if (old == nullptr) {
      warn(
          "The ids of the column {} are fitted anew, so any weights that model.warm_start_from has for it may belong "
          "to other values.",
          quote(name));
      continue;
    }
    record_column(job.document, column, old->details);
    // Boundaries mean the same only after the same transform.
    if (column.as<BucketDetails>()) {
      record_column(job.document, job.model.columns.at(column.parts.front()),
                    source->model.columns.at(old->parts.front()).details);
    }
  }
  return read_job(std::move(job.document));
}

Job reuse_fitted(Job job, const Job& trained) {
  bool has_changed = reuse_classes(job, trained) || reuse_label_scale(job, trained);
  for (const auto& [name, column] : job.model.columns) {
    const UsedColumn* old = is_fitted(column.details) ? nullptr : find_answer(trained, column, job);
    if (old == nullptr) continue;
    record_column(job.document, column, old->details);
    has_changed = true;
  }
  if (!has_changed) return job;
  return read_job(std::move(job.document));
}

}  // namespace reckon::job
