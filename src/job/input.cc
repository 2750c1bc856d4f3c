#include "job/input.h"

#include <algorithm>
#include <cmath>

#include "base/files.h"
#include "data/csv_fields.h"
#include "data/row_watcher.h"
#include "data/shares.h"
#include "job/audit/audit.h"
#include "job/probe.h"
#include "job/stored_tables.h"
#include "reckon/ops/array.h"

namespace reckon::job {
namespace {

// A row has one label, so the other label fields travel as features until they are batched.
Dataset join_labels(const Dataset& batches, const std::vector<CsvField>& labels) {
  if (labels.size() == 1) return batches;
  return batches.map([&](const Nest& batch) {
    Tensors parts = {expand_dims(batch.at(1), 1)};
    for (const CsvField& label : std::span(labels).subspan(1)) {
      parts.push_back(expand_dims(batch.at(0).at(label.name), 1));
    }
    return Nest::tuple({batch.at(0), concat(parts, 1)});
  });
}

// The other files are taken to be like the first that has rows.
std::optional<double> estimate_rows(const Data& data) {
  if (has_pipe(data.train)) return std::nullopt;
  double bytes = 0, rows_in_byte = 0;
  for (const std::string& path : existing_files(data.train)) {
    const auto size = static_cast<double>(file_size(path));
    bytes += size;
    if (rows_in_byte > 0 || size == 0) continue;
    try {
      TableReader::Options options = reader_options(data.table, /*notices=*/false);
      options.wanted = data.label;
      options.reads_only_wanted = true;
      rows_in_byte = TableReader(path, options).estimated_rows().value_or(0) / size;
    } catch (const InvalidArgument&) {
      return std::nullopt;  // Training reports it.
    }
  }
  return rows_in_byte > 0 ? std::optional(std::round(bytes * rows_in_byte)) : std::nullopt;
}

std::shared_ptr<RowWatcher> watcher_of(const Data& data, const Rows& rows) {
  return data.audit ? data.audit->watcher(rows) : nullptr;
}

Dataset weighted_rows(const Job& job, const Rows& rows) {
  return labelled_rows(job, rows, job.model.weighted_features, watcher_of(job.data, rows));
}

}  // namespace

Dataset labelled_rows(const Job& job, const Rows& rows, std::vector<CsvField> features,
                      std::shared_ptr<RowWatcher> watcher) {
  if (job.model.labels.empty()) job["data"]["label"].refuse("is missing. Set it to the field to predict.");
  CsvOptions options = job.data.table;
  options.fields = job.model.labels;
  std::ranges::move(features, std::back_inserter(options.fields));
  options.label = job.model.labels.front().name;
  options.holdout = rows.holdout;
  return csv_dataset(rows.files, adapt_layout(std::move(options), job.data, rows.files), std::move(watcher));
}

Dataset training_batches(const Job& job) {
  Dataset rows = weighted_rows(job, job.data.training_rows());
  if (job.train.shuffle_buffer > 0) rows = rows.shuffle(job.train.shuffle_buffer);
  return join_labels(repeat_in_shares(rows, job.train.epochs).batch(job.train.batch_size), job.model.labels);
}

Dataset evaluation_batches(const Job& job, const Rows& rows) {
  return join_labels(weighted_rows(job, rows).batch(job.eval.batch_size), job.model.labels);
}

Dataset prediction_rows(const Data& data, std::vector<CsvField> features, const Names& files, const Names& kept) {
  expect_features(files, kept);
  CsvOptions options = data.table;
  options.fields = std::move(features);
  for (const std::string& field : kept) {
    options.fields.push_back({.name = kept_key(field), .dtype = DType::kString, .source = field, .verbatim = true});
  }
  if (!options.names.empty() && data.label.size() == 1) options.optional_name = data.label.front();
  options.max_bad_rows = 0;
  return csv_dataset(files, adapt_layout(std::move(options), data, files), watcher_of(data, files));
}

Dataset prediction_batches(const Job& job, const Names& files, const Names& kept) {
  return prediction_rows(job.data, job.model.features, files, kept).batch(job.eval.batch_size);
}

std::optional<int64_t> estimate_last_step(const Job& job, int64_t batches_in_step) {
  const std::optional<double> rows = job.train.epochs ? estimate_rows(job.data) : std::nullopt;
  if (!rows) return job.train.max_steps;
  const double steps = *rows * (1 - job.data.holdout.fraction) * static_cast<double>(*job.train.epochs) /
                       static_cast<double>(job.train.batch_size * batches_in_step);
  return std::min(std::llround(std::min(std::ceil(steps), 0x1p62)),
                  static_cast<long long>(job.train.max_steps.value_or(Setting::kLargest)));
}

}  // namespace reckon::job
