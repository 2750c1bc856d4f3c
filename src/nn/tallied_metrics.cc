#include <cmath>

#include "base/messages.h"
#include "nn/score_counts.h"
#include "nn/spread.h"
#include "nn/tally.h"

namespace reckon::metrics {
namespace {

class ExactAucTally : public Tally {
 public:
  void add(const Value& labels, const Value& scores, const Value& weights) override {
    for (int64_t i = 0; i < scores.size(); ++i) {
      const auto score = static_cast<float>(scores.data<double>()[i]);
      if (std::isnan(score)) {
        fail("auc_exact was given a NaN. Look for a huge number in the input, and mend or scale it.");
      }
      counts_.add(score, labels.data<double>()[i] != 0, weights.data<double>()[i]);
    }
  }

  [[nodiscard]] double value() override { return counts_.area_under_roc(); }

 private:
  ScoreCounts counts_;
};

class R2Tally : public Tally {
 public:
  void add(const Value& labels, const Value& predictions, const Value& weights) override {
    const int64_t width = labels.shape().rank() > 1 ? labels.shape().back() : 1;
    if (dimensions_.empty()) dimensions_.resize(width);
    if (std::ssize(dimensions_) != width) {
      fail("r2 was given labels of {} dimensions, and now of {}.", dimensions_.size(), width);
    }
    for (int64_t i = 0; i < labels.size(); ++i) {
      dimensions_[i % width].add(labels.data<double>()[i], predictions.data<double>()[i], weights.data<double>()[i]);
    }
  }

  [[nodiscard]] double value() override {
    double sum = 0;
    for (const Spread& dimension : dimensions_) sum += dimension.r2();
    return sum / static_cast<double>(dimensions_.size());
  }

 private:
  std::vector<Spread> dimensions_;
};

}  // namespace

Metric auc_exact(const Tensor& labels, const Tensor& scores, const MetricOptions& options) {
  return tally_metric("auc_exact", [] { return std::make_unique<ExactAucTally>(); }, labels, scores, options.weights);
}

Metric r2(const Tensor& labels, const Tensor& predictions, const MetricOptions& options) {
  return tally_metric("r2", [] { return std::make_unique<R2Tally>(); }, labels, predictions, options.weights);
}

}  // namespace reckon::metrics
