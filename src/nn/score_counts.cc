#include "nn/score_counts.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <tuple>

namespace reckon {

void ScoreCounts::add(float score, bool is_positive, double weight) {
  if (weight == 0) return;
  levels_.push_back({score, is_positive ? 0 : weight, is_positive ? weight : 0});
  // Waiting for more as the levels grow keeps the cost of merging constant for each score.
  if (levels_.size() - settled_ > std::max<size_t>(settled_ / 2, 4096)) std::ignore = levels();
}

const std::vector<ScoreCounts::Level>& ScoreCounts::levels() {
  const auto fresh = levels_.begin() + static_cast<ptrdiff_t>(settled_);
  for (Level& level : std::ranges::subrange(fresh, levels_.end())) level.score = coarsened(level.score);
  std::ranges::stable_sort(fresh, levels_.end(), std::greater(), &Level::score);
  std::ranges::inplace_merge(levels_, fresh, std::greater(), &Level::score);
  for (join_ties(); levels_.size() > most_scores_; join_ties()) kept_bits_ <<= 1;
  settled_ = levels_.size();
  return levels_;
}

// Clearing low bits moves a score towards zero, which keeps the order.
float ScoreCounts::coarsened(float score) const {
  return std::bit_cast<float>(std::bit_cast<uint32_t>(score) & kept_bits_);
}

void ScoreCounts::join_ties() {
  size_t count = 0;
  for (Level level : levels_) {
    level.score = coarsened(level.score);
    if (count > 0 && levels_[count - 1].score == level.score) {
      levels_[count - 1].negative += level.negative;
      levels_[count - 1].positive += level.positive;
    } else {
      levels_[count++] = level;
    }
  }
  levels_.resize(count);
}

double ScoreCounts::area_under_roc() {
  double negative = 0, positive = 0, ordered_pairs = 0;
  for (const Level& level : levels()) {
    ordered_pairs += level.negative * (positive + level.positive / 2);
    negative += level.negative;
    positive += level.positive;
  }
  return negative * positive == 0 ? std::numeric_limits<double>::quiet_NaN() : ordered_pairs / (negative * positive);
}

}  // namespace reckon
