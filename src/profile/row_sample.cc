#include "profile/row_sample.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/random.h"

namespace reckon::profile {
namespace {

constexpr size_t kSampledNumbers = 800'000;
constexpr size_t kFewestSampledRows = 256, kMostSampledRows = 4096;
constexpr size_t kRowsOfALabel = 64;
constexpr RandomStream kSampleDraws(1);

}  // namespace

RowSample::RowSample(size_t width)
    : capacity_(std::clamp(kSampledNumbers / std::max<size_t>(width, 1), kFewestSampledRows, kMostSampledRows) / 2 *
                2) {}

void RowSample::add(std::span<const double> row, double label) {
  bool is_early = false;
  if (!std::isnan(label) && (labels_.size() * kRowsOfALabel < capacity_ / 2 || labels_.contains(label))) {
    is_early = labels_[label]++ < kRowsOfALabel;
  }
  if (count_++ < next_taken_) {
    if (is_early) early_.push_back({{row.begin(), row.end()}});
    return;
  }
  even_.push_back({{row.begin(), row.end()}, is_early});
  if (even_.size() == capacity_) halve();
  next_taken_ = std::ssize(even_) * stride_ + static_cast<int64_t>(kSampleDraws.below(draws_++, stride_));
}

void RowSample::halve() {
  std::vector<Row> rows = std::exchange(even_, {});
  for (size_t i = 0; i < rows.size(); i += 2) {
    const size_t kept = i + kSampleDraws.below(draws_++, 2);
    even_.push_back(std::move(rows[kept]));
    if (rows[kept ^ 1].is_early) early_.push_back(std::move(rows[kept ^ 1]));
  }
  stride_ *= 2;
}

Series RowSample::evenly(size_t column, bool has_order) const {
  Series series{.has_order = has_order};
  series.values.reserve(even_.size() + early_.size());
  for (const Row& row : even_) series.values.push_back(row.values[column]);
  return series;
}

Series RowSample::with_rare_labels(size_t column, bool has_order) const {
  Series series = evenly(column, has_order);
  for (const Row& row : early_) series.values.push_back(row.values[column]);
  return series;
}

// Cohen's kappa between each value and the next, with numbers put into bins of about equal counts.
double measure_orderliness(const Series& series) {
  constexpr int64_t kBins = 8;
  std::vector<double> values = series.values;
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  std::map<int64_t, double> sizes;
  double agreements = 0;
  int64_t last = -1;
  for (const double value : values) {
    const int64_t rank = std::ranges::lower_bound(sorted, value) - sorted.begin();
    // The least value has a bin to itself, since a rare one would share it with the next.
    const int64_t bin = series.has_order && rank > 0 ? 1 + rank * kBins / std::ssize(sorted) : rank;
    agreements += bin == std::exchange(last, bin);
    ++sizes[bin];
  }
  const auto count = static_cast<double>(values.size());
  double by_chance = 0;
  for (const auto& [bin, size] : sizes) by_chance += size * (size - 1) / count;
  const double at_most = count - static_cast<double>(sizes.size());
  // Two standard deviations are left to luck.
  const double luck = 2 * std::sqrt(std::min(by_chance + 1, at_most - by_chance));
  if (!(at_most - by_chance > luck)) return 0;
  return std::clamp((agreements - by_chance - luck) / (at_most - by_chance - luck), 0.0, 1.0);
}

}  // namespace reckon::profile
