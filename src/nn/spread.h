#pragma once

namespace reckon {

/// How far weighted labels lie from their mean, and from their predictions.
///
/// The mean moves with each label (West's update), since sums of labels and of their squares would cancel when the
/// labels are large and close together.
struct Spread {
  double weight = 0;
  double mean = 0;
  double squared_deviations = 0;
  double squared_errors = 0;

  void add(double label, double prediction, double its_weight) {
    if (its_weight == 0) return;
    const double offset = label - mean;
    weight += its_weight;
    if (weight != 0) mean += offset * (its_weight / weight);
    squared_deviations += its_weight * offset * (label - mean);
    squared_errors += its_weight * (prediction - label) * (prediction - label);
  }

  [[nodiscard]] double r2() const {
    if (squared_deviations == 0) return squared_errors == 0 ? 1 : 0;
    return 1 - squared_errors / squared_deviations;
  }
};

}  // namespace reckon
