#include "report/analysis/importance.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/random.h"
#include "data/csv_decoder.h"
#include "graph/node.h"
#include "nn/score_counts.h"
#include "reckon/checkpoint/checkpoint.h"
#include "report/analysis/sample.h"
#include "report/analysis/scoring.h"

namespace reckon::report {
namespace {

constexpr int64_t kShuffles = 5;
constexpr size_t kMostFieldsMeasured = 100;
constexpr size_t kScreeningGroups = 64;
constexpr int64_t kWorkAllowed = 100'000'000;  // In values read: a second or two.
constexpr int64_t kProductsPerValue = 100;     // Multiplying by so many weights costs as much as reading one value.
constexpr int64_t kFewestRows = 200;

// A feature that reads a field, or one element of a feature that is made of several.
struct Reading {
  std::string feature;
  std::optional<int64_t> element;
};

struct TableField {
  std::string name;
  std::vector<Reading> readings;
};

// A list of weights cannot be parted from its ids, and so counts as their field.
std::vector<TableField> fields_read(const std::vector<CsvField>& features) {
  std::map<std::string, std::vector<Reading>> readings;
  for (const CsvField& feature : features) {
    const auto leader = std::ranges::find(features, feature.parallel_to, &CsvField::name);
    const auto sources = sources_of(leader != features.end() ? *leader : feature);
    for (int64_t i = 0; i < std::ssize(sources); ++i) {
      readings[sources[i]].push_back({feature.name, sources.size() > 1 ? std::optional(i) : std::nullopt});
    }
  }
  std::vector<TableField> fields;
  fields.reserve(readings.size());
  for (auto& [name, own] : readings) fields.push_back({name, std::move(own)});
  return fields;
}

int64_t affordable_rows(const Subject& subject, const ScoredRows& sample, size_t fields) {
  int64_t values = 0, products = 0;
  for (const Tensor& part : sample.parts.flatten()) values += part.shape().num_elements();
  for (const auto& [name, shape] : list_variables(subject.checkpoint)) {
    if (name.ends_with("/kernel")) products += shape.num_elements();
  }
  const int64_t per_row = values / sample.count() + products / kProductsPerValue;
  const auto runs = kShuffles * static_cast<int64_t>(std::min(fields, kMostFieldsMeasured));
  return std::min(std::max(kWorkAllowed / (per_row * runs), kFewestRows), sample.count());
}

std::vector<RowPlace> first_rows(int64_t count) {
  std::vector<RowPlace> rows(count);
  for (int64_t row = 0; row < count; ++row) rows[row] = {0, row};
  return rows;
}

Tensor with_element_of(const Tensor& own, const Tensor& other, int64_t element) {
  Value mixed = value_of(own);
  mixed.unshare();
  const int64_t width = mixed.shape().slice(1).num_elements();
  for (int64_t i = element; i < mixed.size(); i += width) mixed.copy_elements(i, value_of(other), i, 1);
  return to_tensor(mixed);
}

class ShuffleTrials {
 public:
  ShuffleTrials(const Subject& subject, const ScoredRows& sample, int64_t rows)
      : rows_{take_rows({&sample.parts, 1}, first_rows(rows))},
        scorer_(subject, sample.features()),
        outcomes_(subject.outcome_count()),
        metric_(subject.classifier() == nullptr ? "rmse"
                : outcomes_ == 2                ? "auc_exact"
                                                : "average_loss") {
    if (metric_ == "auc_exact" && std::isnan(badness(rows_.outputs()))) metric_ = "average_loss";
    const std::vector<RowPlace> all = first_rows(rows);
    for (int64_t start = 0; start < rows; start += subject.job.eval.batch_size) {
      const auto own = std::span(all).subspan(start, std::min(subject.job.eval.batch_size, rows - start));
      batches_.push_back({take_rows({&rows_.features(), 1}, own), own.size()});
    }
    unshuffled_ = badness_with({}, all);
  }

  [[nodiscard]] const std::string& metric() const { return metric_; }

  // Each `seed` is one order of the rows, which all fields share.
  double harm(std::span<const TableField> fields, uint64_t seed) {
    std::vector<RowPlace> order = first_rows(rows_.count());
    for (size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[RandomStream(seed).below(i, i)]);
    const double harm = badness_with(fields, order) - unshuffled_;
    return std::isfinite(harm) ? harm : 0;
  }

 private:
  struct Batch {
    Nest features;
    size_t rows;
  };

  double badness_with(std::span<const TableField> fields, std::span<const RowPlace> order) {
    std::vector<float> outputs;
    for (auto [features, rows] : batches_) {
      for (const TableField& field : fields) {
        for (const auto& [key, element] : field.readings) {
          const Nest others = take_rows({&rows_.features().at(key), 1}, order.first(rows));
          features.set(key, element ? Nest(with_element_of(features.at(key), others, *element)) : others);
        }
      }
      const Tensor own = scorer_.outputs(features);
      std::ranges::copy(own.data<float>(), std::back_inserter(outputs));
      order = order.subspan(rows);
    }
    return badness(outputs);
  }

  [[nodiscard]] double badness(std::span<const float> outputs) const {
    const auto labels = rows_.labels(), weights = rows_.weights();
    if (metric_ == "auc_exact") {
      ScoreCounts counts;
      for (size_t i = 0; i < labels.size(); ++i) {
        if (!std::isnan(outputs[i])) counts.add(outputs[i], labels[i] != 0, weights[i]);
      }
      return -counts.area_under_roc();
    }
    const bool is_rmse = metric_ == "rmse";
    double sum = 0;
    for (size_t i = 0; i < labels.size(); ++i) {
      sum += weights[i] *
             (is_rmse ? std::pow(static_cast<double>(outputs[i]) - labels[i], 2) : log_loss(outputs, i, labels[i]));
    }
    const double mean = sum / std::accumulate(weights.begin(), weights.end(), 0.0);
    return is_rmse ? std::sqrt(mean) : mean;
  }

  [[nodiscard]] double log_loss(std::span<const float> outputs, size_t row, double label) const {
    const auto surprise = [](double probability) { return -std::log(std::max(probability, 1e-7)); };
    if (outcomes_ == 2) return label * surprise(outputs[row]) + (1 - label) * surprise(1.0 - outputs[row]);
    return surprise(outputs[row * outcomes_ + static_cast<size_t>(label)]);
  }

  ScoredRows rows_;
  Scorer scorer_;
  size_t outcomes_;
  std::string metric_;
  std::vector<Batch> batches_;
  double unshuffled_ = 0;
};

// Shuffles whole groups of the fields, and keeps the half of them that matter more.
std::vector<TableField> screen(const std::vector<TableField>& fields, ShuffleTrials& trials) {
  std::vector<std::pair<double, std::span<const TableField>>> groups;
  for (size_t i = 0; i < kScreeningGroups; ++i) {
    const size_t start = i * fields.size() / kScreeningGroups, end = (i + 1) * fields.size() / kScreeningGroups;
    const auto group = std::span(fields).subspan(start, end - start);
    groups.emplace_back(trials.harm(group, /*seed=*/kShuffles), group);
  }
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.first; });
  std::vector<TableField> kept;
  for (const auto& [harm, group] : std::span(groups).first(kScreeningGroups / 2)) {
    kept.insert(kept.end(), group.begin(), group.end());
  }
  return kept;
}

}  // namespace

Importances permutation_importances(const Subject& subject, const ScoredRows& sample) {
  std::vector<TableField> fields = fields_read(subject.job.model.features);
  const int64_t rows = affordable_rows(subject, sample, fields.size());
  ShuffleTrials trials(subject, sample, rows);
  Importances result{trials.metric(), rows, kShuffles, std::ssize(fields)};
  while (fields.size() > kMostFieldsMeasured) fields = screen(fields, trials);
  for (const TableField& field : fields) {
    std::vector<double> harms(kShuffles);
    for (size_t seed = 0; seed < harms.size(); ++seed) harms[seed] = trials.harm({&field, 1}, seed);
    const auto [lowest, highest] = std::ranges::minmax(harms);
    result.fields.push_back(
        {field.name, std::accumulate(harms.begin(), harms.end(), 0.0) / kShuffles, lowest, highest});
  }
  std::ranges::stable_sort(result.fields, std::greater(), &Importance::mean);
  return result;
}

}  // namespace reckon::report
