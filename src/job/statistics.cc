#include "job/statistics.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "job/input.h"

namespace reckon::job {
namespace {

constexpr int64_t kRowsAtOnce = 1024;

// Welford's method, which stays exact for a constant and accurate for values that are large and close together.
class Moments {
 public:
  void add(double x) {
    const double step = x - mean_;
    mean_ += step / ++count_;
    squares_ += step * (x - mean_);
  }

  [[nodiscard]] double mean() const { return mean_; }
  /// 1 for a constant, which is then only centred.
  [[nodiscard]] double stddev() const {
    const double deviation = count_ > 0 ? std::sqrt(squares_ / count_) : 0;
    return std::isnormal(static_cast<float>(deviation)) ? deviation : 1;
  }

 private:
  double count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

std::vector<Standardized> unfitted_columns(const Job& job) {
  std::vector<Standardized> columns = job.model.standardized;
  std::erase_if(columns, [](const Standardized& column) { return !column.mean.empty(); });
  return columns;
}

Yaml to_yaml(const std::vector<double>& numbers) {
  Yaml list{.kind = Yaml::Kind::kList};
  for (const double number : numbers) list.items.push_back(Yaml::plain(fmt::to_string(number)));
  return numbers.size() == 1 ? list.items.front() : list;
}

void record(Yaml& document, const std::string& column, const std::vector<double>& mean,
            const std::vector<double>& stddev) {
  Yaml& entry = *document.find("columns")->find(column);
  entry.set("mean", to_yaml(mean));
  entry.set("stddev", to_yaml(stddev));
}

std::vector<std::vector<Moments>> measure(const Job& job, const std::vector<Standardized>& columns) {
  std::vector<CsvField> fields;
  std::vector<std::vector<Moments>> moments;
  for (const Standardized& column : columns) {
    if (std::ranges::count(fields, column.field.name, &CsvField::name) == 0) fields.push_back(column.field);
    moments.emplace_back(column.defaults.size());
  }
  for (const Nest& batch : labelled_rows(job, job.data.training_rows(), fields).batch(kRowsAtOnce)) {
    for (size_t c = 0; c < columns.size(); ++c) {
      const std::vector<double> values = batch.at(0).at(columns[c].field.name).tensor().to_vector<double>();
      for (size_t i = 0; i < values.size(); ++i) {
        const size_t element = i % moments[c].size();
        moments[c][element].add(std::isnan(values[i]) ? columns[c].defaults[element] : values[i]);
      }
    }
  }
  return moments;
}

}  // namespace

Job reuse_statistics(Job job, const Job& trained) {
  const std::vector<Standardized> columns = unfitted_columns(job);
  if (columns.empty()) return job;
  for (const Standardized& column : columns) {
    const auto same = std::ranges::find_if(trained.model.standardized, [&](const Standardized& other) {
      return other.field.source == column.field.source && other.defaults == column.defaults && !other.mean.empty();
    });
    if (same != trained.model.standardized.end()) record(job.document, column.column, same->mean, same->stddev);
  }
  return read_job(std::move(job.document));
}

Job fit_statistics(Job job) {
  const std::vector<Standardized> columns = unfitted_columns(job);
  if (columns.empty()) return job;
  const auto is_pipe = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::is_fifo(path, ignored);
  };
  if (job.data.train.empty() || std::ranges::any_of(job.data.train, is_pipe)) {
    job["columns"][columns.front().column]["transform"].refuse(
        "needs a pass of its own over data.train. Set that to files, not a pipe, or give the column a mean and "
        "stddev.");
  }
  const std::vector<std::vector<Moments>> moments = measure(job, columns);
  for (size_t c = 0; c < columns.size(); ++c) {
    std::vector<double> mean, stddev;
    for (const Moments& element : moments[c]) {
      mean.push_back(element.mean());
      stddev.push_back(element.stddev());
    }
    record(job.document, columns[c].column, mean, stddev);
  }
  return read_job(std::move(job.document));
}

}  // namespace reckon::job
