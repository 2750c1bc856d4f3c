#include "profile/leaks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace reckon::profile {
namespace {

// Sorts first, and unlike NaN equals itself.
constexpr double kNoValue = -std::numeric_limits<double>::infinity();

// Of the errors that guessing the commonest class makes. Iris's petal width leaves 6%.
constexpr double kMostErrorsLeft = 0.05;
constexpr double kLeastExplained = 0.99;
constexpr size_t kFewestRows = 20;

// Calls `visit` with each run of `items` whose `key`s are equal.
template <class T, class Key, class Visit>
void for_each_run(std::span<const T> items, Key key, Visit visit) {
  while (!items.empty()) {
    const auto end = std::ranges::find_if(items, [&](const T& item) { return item.*key != items.front().*key; });
    visit(items.first(end - items.begin()));
    items = {end, items.end()};
  }
}

std::string floored_percent(double share) { return fmt::format("{:g}%", std::floor(1000 * share + 1e-6) / 10); }

}  // namespace

struct LeakJudge::Pair {
  double value;
  size_t label;  // Its place among the distinct ones.

  auto operator<=>(const Pair&) const = default;
};

LeakJudge::LeakJudge(const Series& label) : has_order_(label.has_order) {
  std::vector<Pair> sorted;
  for (size_t row = 0; row < label.values.size(); ++row) {
    if (!std::isnan(label.values[row])) sorted.push_back({label.values[row], row});
  }
  std::ranges::sort(sorted);
  outside_commonest_ = sorted.size();
  for_each_run<Pair>(sorted, &Pair::value, [&](std::span<const Pair> run) {
    ranks_.push_back(static_cast<double>(2 * std::ssize(rows_) + std::ssize(run) - std::ssize(sorted)) / 2);
    for (const Pair& pair : run) rows_.push_back(pair.label);
    classes_.resize(rows_.size(), labels_.size());
    labels_.push_back(run.front().value);
    outside_commonest_ = std::min(outside_commonest_, sorted.size() - run.size());
  });
}

std::optional<std::string> LeakJudge::judge(const Series& field) const {
  if (rows_.size() < kFewestRows || outside_commonest_ < kFewestRows / 2) return std::nullopt;
  std::vector<Pair> pairs(rows_.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    const double value = field.values[rows_[i]];
    pairs[i] = {std::isnan(value) ? kNoValue : value, classes_[i]};
  }
  std::ranges::sort(pairs);
  std::optional<std::string> evidence = as_classes(pairs, field.has_order);
  if (evidence || !has_order_ || labels_.size() <= 2) return evidence;
  evidence = as_numbers(pairs, field.has_order);
  return evidence ? evidence : as_threshold(pairs);
}

// A row is given the commonest label of the others with its value. If there is none, a number goes by the one below
// it, and terms that come once count as one term.
std::optional<std::string> LeakJudge::as_classes(const std::vector<Pair>& pairs, bool has_order) const {
  size_t errors = 0, values = 0;
  const auto vote = [&](std::span<const Pair> group) {
    size_t first = 0, second = 0;
    for_each_run(group, &Pair::label, [&](std::span<const Pair> run) {
      second = std::max(second, std::min(first, run.size()));
      first = std::max(first, run.size());
    });
    errors += group.size() - (first > second + 1 ? first : 0);
  };
  std::vector<Pair> loners;
  for_each_run<Pair>(pairs, &Pair::value, [&](std::span<const Pair> group) {
    ++values;
    if (group.size() > 1) {
      vote(group);
    } else if (has_order) {
      errors += group[0].label != (group.data() == pairs.data() ? pairs[1] : *(group.data() - 1)).label;
    } else {
      loners.push_back({0, group[0].label});
    }
  });
  std::ranges::sort(loners);
  vote(loners);

  const bool is_renaming = errors == 0 && values == labels_.size();
  if (!is_renaming && static_cast<double>(errors + 2) > kMostErrorsLeft * static_cast<double>(outside_commonest_)) {
    return std::nullopt;
  }
  const auto present = std::ranges::find_if(pairs, [](const Pair& pair) { return pair.value != kNoValue; });
  const bool is_by_missing = present != pairs.begin() && std::all_of(present, pairs.end(), [&](const Pair& pair) {
                               return pair.label == present->label;
                             });
  return fmt::format("alone gives the label in {} of the rows{}",
                     floored_percent(1 - static_cast<double>(errors) / static_cast<double>(pairs.size())),
                     is_by_missing ? ", by being missing or not" : "");
}

// Numbers by the correlation of their ranks with the label's, and terms by the mean rank of the others with that term.
std::optional<std::string> LeakJudge::as_numbers(const std::vector<Pair>& pairs, bool has_order) const {
  const std::span<const Pair> present(
      std::ranges::find_if(pairs, [](const Pair& pair) { return pair.value != kNoValue; }), pairs.end());
  if (present.size() < std::max(kFewestRows, pairs.size() / 2)) return std::nullopt;
  const auto count = static_cast<double>(present.size());
  double mean = 0, passed = 0, guess_squares = 0, label_squares = 0, products = 0;
  for (const Pair& pair : present) mean += ranks_[pair.label] / count;
  for_each_run(present, &Pair::value, [&](std::span<const Pair> group) {
    const auto size = static_cast<double>(group.size());
    double sum = 0;
    for (const Pair& pair : group) sum += ranks_[pair.label] - mean;
    for (const Pair& pair : group) {
      const double rank = ranks_[pair.label] - mean;
      const double guess = has_order ? passed + (size - count) / 2 : (sum - rank) / std::max(size - 1, 1.0);
      guess_squares += guess * guess;
      label_squares += rank * rank;
      products += guess * rank;
    }
    passed += size;
  });
  const double explained = products * products / (guess_squares * label_squares);
  if (!(explained >= kLeastExplained) || label_squares < count) return std::nullopt;
  return fmt::format("alone explains {} of the label's order", floored_percent(explained));
}

// Each value has a range of labels to itself, and the ranges touch. If they lay apart, the field would merely have a
// large effect.
std::optional<std::string> LeakJudge::as_threshold(const std::vector<Pair>& pairs) const {
  constexpr size_t kNeighbours = 5;
  std::vector<std::pair<size_t, size_t>> ranges;
  size_t largest = 0;
  for_each_run<Pair>(pairs, &Pair::value, [&](std::span<const Pair> group) {
    ranges.emplace_back(group.front().label, group.back().label);
    largest = std::max(largest, group.size());
  });
  if (pairs.size() - largest < kFewestRows || ranges.size() * kNeighbours * 2 > labels_.size()) return std::nullopt;
  std::ranges::sort(ranges);
  for (size_t i = 1; i < ranges.size(); ++i) {
    const size_t below = ranges[i - 1].second, above = ranges[i].first;
    if (below >= above) return std::nullopt;
    const double gap = labels_[above] - labels_[below];
    const double around = labels_[std::min(above + kNeighbours, labels_.size() - 1)] -
                          labels_[below - std::min(below, kNeighbours)] - gap;
    if (gap > around) return std::nullopt;
  }
  return "tells without fail which range the label is in";
}

}  // namespace reckon::profile
