#include "job/forecast/ensemble.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>

#include "base/messages.h"
#include "base/thread_pool.h"

namespace reckon::forecast {
namespace {

constexpr size_t kMostMembers = 32;
constexpr double kLeastWeight = 0.01;  // Beside the best member's.
constexpr size_t kMostDriftingSeasons = 2;
constexpr size_t kStepsThatSettleTheScale = 1000;

auto known_of(const Vector& values) {
  return values | std::views::filter([](double value) { return !std::isnan(value); });
}

// Scores judge one step ahead. Over a long series they are sure of differences that say little about later steps.
double temperature_for(double count) { return std::max(5.0, count / 75); }

struct Form {
  ProcessForm process;
  bool has_slope = false;
  bool season_grows = false;

  [[nodiscard]] std::string description(Transform::Kind kind, const Seasons& seasons) const {
    std::vector<std::string> parts, periods;
    if (kind != Transform::Kind::kPlain) {
      parts.emplace_back(kind == Transform::Kind::kRoot ? "square roots" : "logarithms");
    }
    if (has_slope && process.memory != Memory::kSlope) parts.emplace_back("a trend");
    for (const Season& season : seasons) periods.push_back(fmt::format("{:.5g}", season.period));
    if (!seasons.empty()) {
      parts.push_back(fmt::format("{}{}season{} of {} steps", seasons.size() == 1 ? "a " : "",
                                  season_grows         ? "growing "
                                  : process.season > 0 ? "drifting "
                                                       : "",
                                  seasons.size() == 1 ? "" : "s", fmt::join(periods, " and ")));
    }
    parts.emplace_back(describe(process.memory));
    return fmt::to_string(fmt::join(parts, ", "));
  }

  // Added to the score. A series that wanders often looks like one that keeps to a line, by more than it allows for.
  [[nodiscard]] double suspicion() const {
    const bool fades = process.memory == Memory::kFading || process.memory == Memory::kSwinging ||
                       process.memory == Memory::kLevelAndFading;
    const double of_memory = fades ? 2 : process.memory == Memory::kNone ? 3 : 0;
    return of_memory + (has_slope ? (fades ? 4 : 1) : 0) + (season_grows ? 1 : 0);
  }
};

std::vector<Form> forms_for(const Seasons& seasons, size_t count) {
  std::vector<Form> variants = {{}};
  if (!seasons.empty()) variants.push_back({.season_grows = true});
  for (const Season& season : seasons | std::views::take(kMostDriftingSeasons)) {
    const bool can_drift = season.period == std::round(season.period) && 2 * season.period < static_cast<double>(count);
    if (can_drift) variants.push_back({.process = {.season = static_cast<int64_t>(season.period)}});
  }
  std::vector<Form> forms;
  using enum Memory;
  for (Form form : variants) {
    for (const Memory memory : {kNone, kFading, kSwinging, kWalk, kLevel, kLevelAndFading, kDampedSlope, kSlope}) {
      form.process.memory = memory;
      for (const bool has_slope : {false, true}) {
        form.has_slope = has_slope;
        if (has_slope || memory != kSlope) forms.push_back(form);
      }
    }
  }
  return forms;
}

}  // namespace

Transform::Transform(Kind kind, const Vector& values) : kind_(kind) {
  const Vector changed = apply(values);
  const double count = count_known(changed);
  double largest = 0, squares = 0;
  for (const double value : known_of(changed)) centre_ += value / count;
  for (const double value : known_of(changed)) largest = std::max(largest, std::abs(value - centre_));
  for (const double value : known_of(changed)) squares += std::pow((value - centre_) / largest, 2);
  spread_ = largest > 0 ? largest * std::sqrt(squares / count) : 1;
  for (const double value : known_of(values)) {
    const double stretch = kind == Kind::kPlain ? 1 : kind == Kind::kRoot ? 2 * std::sqrt(value) : value;
    handicap_ += 2 * (std::log(stretch) + std::log(spread_));
  }
  // Where the values do not tell, it is safer to leave them as they are.
  handicap_ += kind == Kind::kPlain ? 0 : kind == Kind::kRoot ? 2 : 4;
}

Vector Transform::apply(Vector values) const {
  for (double& value : values) {
    if (kind_ != Kind::kPlain) value = !(value > 0) ? NAN : kind_ == Kind::kRoot ? std::sqrt(value) : std::log(value);
    value = (value - centre_) / spread_;
  }
  return values;
}

double Transform::undo(double value, double variance) const {
  const double centre = centre_ + value * spread_;
  if (kind_ == Kind::kPlain) return centre;
  const double spread = variance * spread_ * spread_;
  if (kind_ == Kind::kRoot) return std::pow(std::max(centre, 0.0), 2) + spread;
  return std::exp(centre + std::min(spread, 1.0) / 2);  // Past that, the mean would be all in the far tail.
}

Ensemble::Ensemble(const Vector& values, const SeasonHints& hints, size_t steps) {
  auto known = known_of(values);
  const auto [least, most] = std::ranges::minmax(known);
  if (least == most) return;
  const bool are_counts = std::ranges::all_of(known, [](double value) { return value == std::floor(value); });
  is_never_negative_ = least == 0 ? std::ranges::count(known, 0) > 1 || are_counts : least > 0 && are_counts;

  std::vector<Transform> transforms = {{Transform::Kind::kPlain, values}};
  if (least > 0 && most > 1.2 * least) {
    transforms.insert(transforms.end(), {{Transform::Kind::kRoot, values}, {Transform::Kind::kLogarithm, values}});
  }
  const auto score_with = [&](const Seasons& seasons) {
    return [&values, waves = waves_of(seasons, values.size())](const Transform& transform) {
      return pilot_fit(transform.apply(values), waves, values.size()).score() + transform.handicap();
    };
  };
  // On the wrong scale one season looks like several, and the right scale shows only once the season is known.
  const Transform first = std::ranges::min(transforms, {}, score_with({}));
  Seasons seasons = find_seasons(first.apply(values), hints);
  const Transform second = std::ranges::min(transforms, {}, score_with(seasons));
  if (second.kind() != first.kind()) seasons = find_seasons(second.apply(values), hints);
  if (values.size() > kStepsThatSettleTheScale) transforms = {second};
  for (const Season& season : seasons) periods_.push_back(season.period);
  for (const Transform& transform : transforms) add_members(transform, transform.apply(values), seasons, steps);
  weigh_members(count_known(values));
}

void Ensemble::add_members(const Transform& transform, const Vector& values, const Seasons& found, size_t steps) {
  const Seasons seasons = reshape_seasons(values, found);
  const Regressors waves = waves_of(seasons, steps), flat = line(steps, false), sloped = line(steps, true);
  const Vector shape = pilot_fit(values, waves, steps).sum_from(sloped.size());
  const Regressor growth = growth_of(shape, values.size());

  const std::vector<Form> forms = forms_for(seasons, values.size());
  std::vector<std::optional<Regression>> fits(forms.size());
  parallel_for(std::ssize(forms), [&](int64_t i) {
    Regressors trend = forms[i].has_slope ? sloped : flat;
    if (forms[i].season_grows) trend.push_back(growth);
    fits[i] = Regression::fit(values, trend, waves, shape, forms[i].process);
  });
  for (size_t i = 0; i < forms.size(); ++i) {
    const double score = fits[i]->score() + transform.handicap() + forms[i].suspicion();
    if (!std::isfinite(score)) continue;
    members_.push_back({transform, std::move(*fits[i]), forms[i].description(transform.kind(), seasons), score});
  }
}

void Ensemble::weigh_members(double count) {
  if (members_.empty()) fail("No model could be fitted to these {} values. Look for a huge one.", count);
  std::ranges::stable_sort(members_, {}, &Member::score);
  for (Member& member : members_) member.weight = std::exp((members_[0].score - member.score) / temperature_for(count));
  while (members_.size() > kMostMembers || members_.back().weight < kLeastWeight) members_.pop_back();
  double total = 0;
  for (const Member& member : members_) total += member.weight;
  for (Member& member : members_) member.weight /= total;
}

// Each side of the interval takes in the members' own, and how far they disagree.
Band Ensemble::predict(const Vector& values, size_t horizon, double interval) const {
  if (members_.empty()) {
    const Vector same(horizon, known_of(values).back());
    return {same, same, same};
  }
  std::vector<Band> bands(members_.size());
  parallel_for(std::ssize(members_), [&](int64_t i) {
    const auto& [transform, regression, description, score, weight] = members_[i];
    const auto [mean, variance] = regression.predict(transform.apply(values), horizon);
    const double reach = student_reach(interval, regression.degrees_of_freedom());
    for (size_t t = 0; t < horizon; ++t) {
      bands[i].mean.push_back(transform.undo(mean[t], variance[t]));
      bands[i].lower.push_back(transform.undo(mean[t] - reach * std::sqrt(variance[t])));
      bands[i].upper.push_back(transform.undo(mean[t] + reach * std::sqrt(variance[t])));
    }
  });
  const double reach = student_reach(interval, INFINITY), floor = is_never_negative_ ? 0 : -HUGE_VAL;
  Band result;
  for (size_t t = 0; t < horizon; ++t) {
    double mean = 0, below = 0, above = 0, discord = 0;
    for (size_t i = 0; i < bands.size(); ++i) mean += members_[i].weight * bands[i].mean[t];
    for (size_t i = 0; i < bands.size(); ++i) {
      const double weight = members_[i].weight, own = bands[i].mean[t];
      below += weight * (own - bands[i].lower[t]);
      above += weight * (bands[i].upper[t] - own);
      discord = std::hypot(discord, std::sqrt(weight) * reach * (own - mean));
    }
    result.mean.push_back(std::max(mean, floor));
    result.lower.push_back(std::max(mean - std::hypot(below, discord), floor));
    result.upper.push_back(std::max(mean + std::hypot(above, discord), floor));
  }
  return result;
}

std::string Ensemble::description() const { return members_.empty() ? "a constant" : members_.front().description; }

}  // namespace reckon::forecast
