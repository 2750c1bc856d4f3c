#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/analysis/assessment.h"
#include "report/analysis/curves.h"

namespace reckon::report {
namespace {

constexpr size_t kMostClassesShown = 12;
constexpr size_t kMostRocCurves = 6;
constexpr size_t kMostSlots = 512;

// A matrix for all pairs of classes might not fit, so only the first classes to come up get a slot in it. That happens
// before any of their rows is counted, which makes the counts among them exact.
class ConfusionCounts {
 public:
  explicit ConfusionCounts(size_t classes)
      : size_(std::min(classes, kMostSlots)), slots_(classes, kNone), counts_(size_ * size_) {}

  void add(size_t actual, size_t predicted, double weight) {
    for (const size_t id : {actual, predicted}) {
      if (!has(id) && taken_ < size_) slots_[id] = taken_++;
    }
    if (has(actual) && has(predicted)) counts_[slots_[actual] * size_ + slots_[predicted]] += weight;
  }

  [[nodiscard]] bool has(size_t id) const { return slots_[id] != kNone; }
  [[nodiscard]] double at(size_t actual, size_t predicted) const {
    return has(actual) && has(predicted) ? counts_[slots_[actual] * size_ + slots_[predicted]] : 0;
  }

 private:
  static constexpr size_t kNone = SIZE_MAX;

  size_t size_;
  size_t taken_ = 0;
  std::vector<size_t> slots_;
  std::vector<double> counts_;
};

void add_roc_curve(Classification& result, std::string name, ScoreCounts& counts) {
  const double area = counts.area_under_roc();
  if (std::isfinite(area)) result.roc.push_back({std::move(name), roc_curve(counts.levels()), area});
}

class ClassifierAssessment : public Assessment {
 public:
  explicit ClassifierAssessment(const Subject& subject)
      : subject_(subject),
        classes_(subject.outcome_count()),
        actual_(classes_),
        predicted_(classes_),
        confusion_(classes_) {}

  // With two classes, a label between 0 and 1 counts as positive, as it does in the metrics.
  void add(const ScoredRows& rows) override {
    const auto labels = rows.labels(), calls = rows.calls(), weights = rows.weights(), outputs = rows.outputs();
    for (size_t row = 0; row < labels.size(); ++row) {
      const auto actual = static_cast<size_t>(std::ceil(labels[row])), predicted = static_cast<size_t>(calls[row]);
      actual_[actual] += weights[row];
      predicted_[predicted] += weights[row];
      confusion_.add(actual, predicted, weights[row]);
      const float score = classes_ == 2 ? outputs[row] : outputs[row * classes_ + predicted];
      if (!std::isnan(score)) scores_.add(score, actual == (classes_ == 2 ? 1 : predicted), weights[row]);
      soft_positives_ += static_cast<double>(labels[row]) * weights[row];
    }
    rows_ += rows.count();
  }

  std::map<std::string, double> finish(const ScoredRows& sample, Findings& findings) override {
    Classification& result = findings.classification.emplace(Classification{.class_count = subject_.outcome_count()});
    std::vector<size_t> shown = commonest();
    if (classes_ == 2) {
      add_roc_curve(result, subject_.outcome_name(1), scores_);
      if (!result.roc.empty()) result.precision_by_recall = precision_recall_curve(scores_.levels());
    } else {
      for (size_t i = 0; i < std::min(shown.size(), kMostRocCurves); ++i) add_against_rest(result, shown[i], sample);
    }
    result.calibration = calibration_curve(scores_.levels(), static_cast<int>(std::clamp<int64_t>(rows_ / 50, 4, 20)));
    std::ranges::sort(shown);
    for (const size_t id : shown) {
      result.classes.push_back(
          {subject_.outcome_name(static_cast<int64_t>(id)), actual_[id], predicted_[id], confusion_.at(id, id)});
    }
    result.confusion = confusion_among(shown);
    return baseline();
  }

 private:
  [[nodiscard]] double total() const { return std::accumulate(actual_.begin(), actual_.end(), 0.0); }

  [[nodiscard]] std::vector<size_t> commonest() const {
    std::vector<size_t> ids;
    for (size_t id = 0; id < classes_; ++id) {
      if (classes_ <= kMostClassesShown || confusion_.has(id)) ids.push_back(id);
    }
    std::ranges::stable_sort(ids, std::greater(), [&](size_t id) { return actual_[id]; });
    ids.resize(std::min(ids.size(), kMostClassesShown));
    return ids;
  }

  void add_against_rest(Classification& result, size_t id, const ScoredRows& sample) const {
    const auto labels = sample.labels(), weights = sample.weights(), outputs = sample.outputs();
    ScoreCounts counts;
    for (size_t row = 0; row < labels.size(); ++row) {
      const float score = outputs[row * classes_ + id];
      if (!std::isnan(score)) counts.add(score, static_cast<size_t>(labels[row]) == id, weights[row]);
    }
    add_roc_curve(result, subject_.outcome_name(static_cast<int64_t>(id)), counts);
  }

  // The row and the column of the other classes are what the totals leave over.
  [[nodiscard]] std::vector<std::vector<double>> confusion_among(const std::vector<size_t>& ids) const {
    const size_t others = ids.size(), size = others + (ids.size() < classes_ ? 1 : 0);
    std::vector matrix(size, std::vector<double>(size));
    for (size_t a = 0; a < others; ++a) {
      for (size_t p = 0; p < others; ++p) matrix[a][p] = confusion_.at(ids[a], ids[p]);
    }
    if (size == others) return matrix;
    const auto left_over = [](double whole, double part) { return whole - part > 1e-9 * whole ? whole - part : 0; };
    double counted = 0;
    for (size_t i = 0; i < others; ++i) {
      double in_row = 0, in_column = 0;
      for (size_t k = 0; k < others; ++k) {
        in_row += matrix[i][k];
        in_column += matrix[k][i];
      }
      matrix[i][others] = left_over(actual_[ids[i]], in_row);
      matrix[others][i] = left_over(predicted_[ids[i]], in_column);
      counted += actual_[ids[i]] + matrix[others][i];
    }
    matrix[others][others] = left_over(total(), counted);
    return matrix;
  }

  [[nodiscard]] std::map<std::string, double> baseline() const {
    const double all = total();
    double entropy = 0;
    for (const double weight : classes_ == 2 ? std::vector{all - soft_positives_, soft_positives_} : actual_) {
      if (weight > 0) entropy -= weight / all * std::log(weight / all);
    }
    return {{"accuracy", std::ranges::max(actual_) / all},
            {"auc_exact", 0.5},
            {"auc", 0.5},
            {"auc_precision_recall", actual_[1] / all},
            {"average_loss", entropy}};
  }

  const Subject& subject_;
  size_t classes_;
  int64_t rows_ = 0;
  double soft_positives_ = 0;
  std::vector<double> actual_;
  std::vector<double> predicted_;
  ConfusionCounts confusion_;
  ScoreCounts scores_;  // Of the positive class, or with more classes of the predicted one.
};

}  // namespace

std::unique_ptr<Assessment> assess_classifier(const Subject& subject) {
  return std::make_unique<ClassifierAssessment>(subject);
}

}  // namespace reckon::report
