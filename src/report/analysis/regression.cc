#include <algorithm>
#include <cmath>

#include "nn/spread.h"
#include "report/analysis/assessment.h"

namespace reckon::report {
namespace {

constexpr size_t kMostDimensionsShown = 4;
constexpr size_t kMostDots = 1000;

// Centred on zero. A few huge residuals would leave one bar, so the largest hundredth go into the outermost bars.
Histogram residual_histogram(const Points& actual_by_predicted) {
  std::vector<double> sizes;
  sizes.reserve(actual_by_predicted.size());
  for (const auto& [predicted, actual] : actual_by_predicted) sizes.push_back(std::abs(actual - predicted));
  std::ranges::sort(sizes);
  double reach = sizes.empty() ? 0 : sizes[sizes.size() * 99 / 100];
  if (reach == 0) reach = 1;
  const double bins = sizes.size() < 500 ? 15 : 31;
  Histogram histogram{-reach, reach, std::vector<double>(static_cast<size_t>(bins))};
  for (const auto& [predicted, actual] : actual_by_predicted) {
    const double bin = std::clamp((actual - predicted + reach) / (2 * reach) * bins, 0.0, bins - 1);
    histogram.shares[static_cast<size_t>(bin)] += 1.0 / static_cast<double>(sizes.size());
  }
  return histogram;
}

class RegressorAssessment : public Assessment {
 public:
  explicit RegressorAssessment(const Subject& subject) : subject_(subject), spreads_(subject.outcome_count()) {}

  void add(const ScoredRows& rows) override {
    const auto labels = rows.labels(), weights = rows.weights(), outputs = rows.outputs();
    for (size_t i = 0; i < labels.size(); ++i) spreads_[i % spreads_.size()].add(labels[i], outputs[i], weights[i]);
  }

  std::map<std::string, double> finish(const ScoredRows& sample, Findings& findings) override {
    Regression& result = findings.regression.emplace(Regression{.dimension_count = subject_.outcome_count()});
    for (size_t i = 0; i < std::min(spreads_.size(), kMostDimensionsShown); ++i) {
      result.dimensions.push_back(dimension(i, sample));
    }
    double weight = 0, squared_deviations = 0;
    for (const Spread& spread : spreads_) {
      weight += spread.weight;
      squared_deviations += spread.squared_deviations;
    }
    return {{"r2", 0}, {"rmse", std::sqrt(squared_deviations / weight)}, {"mae", mean_deviation(sample)}};
  }

 private:
  [[nodiscard]] LabelDimension dimension(size_t index, const ScoredRows& sample) const {
    const auto labels = sample.labels(), weights = sample.weights(), outputs = sample.outputs();
    Points points;
    for (size_t i = index; i < labels.size(); i += spreads_.size()) {
      if (weights[i] != 0 && std::isfinite(outputs[i])) points.push_back({outputs[i], labels[i]});
    }
    const Histogram residuals = residual_histogram(points);
    points.resize(std::min(points.size(), kMostDots));
    const Spread& spread = spreads_[index];
    return {subject_.outcome_name(static_cast<int64_t>(index)), std::sqrt(spread.squared_errors / spread.weight),
            spread.r2(), points, residuals};
  }

  // Of the sample, since the mean is not known until the rows have gone by.
  [[nodiscard]] double mean_deviation(const ScoredRows& sample) const {
    const auto labels = sample.labels(), weights = sample.weights();
    double sum = 0, weight = 0;
    for (size_t i = 0; i < labels.size(); ++i) {
      sum += weights[i] * std::abs(labels[i] - spreads_[i % spreads_.size()].mean);
      weight += weights[i];
    }
    return sum / weight;
  }

  const Subject& subject_;
  std::vector<Spread> spreads_;
};

}  // namespace

std::unique_ptr<Assessment> assess_regressor(const Subject& subject) {
  return std::make_unique<RegressorAssessment>(subject);
}

}  // namespace reckon::report
