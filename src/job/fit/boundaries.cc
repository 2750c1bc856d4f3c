#include "job/fit/boundaries.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace reckon::job {
namespace {

// Numbers that are closer than this, for their size, might change sides where a transform is rounded otherwise.
constexpr double kNarrowestGap = 4 * std::numeric_limits<float>::epsilon();
constexpr double kLargestBoundary = 1e38;

// Halfway between two whole numbers of a sample may be one that it lacks. No table has a number this far along.
constexpr double kOffTheMiddle = 0.4812118250596;

struct NumberGroup {
  double least;
  double greatest;
  int64_t weight;
};

std::vector<NumberGroup> group_inseparable(std::vector<NumberSample::Entry> entries) {
  std::ranges::sort(entries, {}, &NumberSample::Entry::number);
  std::vector<NumberGroup> groups;
  for (const auto [given, weight] : entries) {
    const double number = std::clamp(given, -kLargestBoundary, kLargestBoundary);
    const double gap = std::max<double>(kNarrowestGap * std::abs(number), 4 * std::numeric_limits<float>::min());
    if (groups.empty() || number - groups.back().greatest > gap) groups.push_back({number, number, 0});
    groups.back().greatest = number;
    groups.back().weight += weight;
  }
  return groups;
}

// A group is heavy if it fills a bucket, once each heavier one has taken its own. The light ones share the rest.
struct BucketShares {
  int64_t least_heavy = std::numeric_limits<int64_t>::max();
  int64_t light_weight = 0;
  int64_t light_buckets = 0;
};

BucketShares share_out(std::vector<NumberGroup> groups, int64_t buckets) {
  std::ranges::sort(groups, std::greater(), &NumberGroup::weight);
  BucketShares shares{.light_buckets = buckets};
  for (const NumberGroup& group : groups) shares.light_weight += group.weight;
  for (const NumberGroup& group : groups) {
    if (group.weight * shares.light_buckets < shares.light_weight) break;
    shares = {group.weight, shares.light_weight - group.weight, shares.light_buckets - 1};
  }
  return shares;
}

}  // namespace

std::vector<float> quantile_boundaries(NumberSample sample, int64_t num_buckets) {
  const std::vector<NumberGroup> groups = group_inseparable(std::move(sample.entries));
  if (groups.size() < 2) {
    const double only = groups.empty() ? 0 : groups.front().greatest;
    return {static_cast<float>(only + std::max(0.5, std::abs(only) / 2))};
  }

  // The last two count what is left, with the bucket that is being filled.
  auto [heavy, light_weight, light_buckets] = share_out(groups, num_buckets);
  int64_t filled = 0;
  std::vector<float> boundaries;
  for (size_t i = 0; i + 1 < groups.size(); ++i) {
    const NumberGroup &last = groups[i], &next = groups[i + 1];
    if (last.weight < heavy) {
      filled += last.weight;
      const bool is_full = next.weight >= heavy || (2 * filled + next.weight) * light_buckets > 2 * light_weight;
      const bool leaves_enough = light_buckets > 1 || filled == light_weight;
      if (!is_full || !leaves_enough) continue;
      --light_buckets;
    }
    light_weight -= filled;
    filled = 0;
    boundaries.push_back(
        static_cast<float>(std::lerp(last.greatest, next.least, sample.is_complete ? 0.5 : kOffTheMiddle)));
  }
  return boundaries;
}

}  // namespace reckon::job
