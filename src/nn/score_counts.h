#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace reckon {

/// The weight of the negative and the positive examples at each score, from which exact curves follow.
///
/// Memory is bounded. Past `most_scores` distinct scores, all of them lose their lowest bits, as few as will do. The
/// scores that then tie do not depend on the order in which they came.
class ScoreCounts {
 public:
  struct Level {
    float score;
    double negative;
    double positive;
  };

  static constexpr size_t kMostScores = 1 << 18;

  explicit ScoreCounts(size_t most_scores = kMostScores) : most_scores_(most_scores) {}

  /// `score` is not NaN.
  void add(float score, bool is_positive, double weight);

  /// From the highest score to the lowest.
  [[nodiscard]] const std::vector<Level>& levels();

  /// The chance that a positive example scores above a negative one, where a tie counts half. NaN without both kinds.
  [[nodiscard]] double area_under_roc();

 private:
  [[nodiscard]] float coarsened(float score) const;
  void join_ties();

  size_t most_scores_;
  std::vector<Level> levels_;  ///< Distinct and in order up to `settled_`, and then as they came.
  size_t settled_ = 0;
  uint32_t kept_bits_ = ~0U;
};

}  // namespace reckon
