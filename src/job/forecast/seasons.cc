// Seasons are added one at a time, while one lowers the score by more than it costs. A period costs more the more
// others could have been picked in its place, so that the best of many chance patterns does not pass.
#include "job/forecast/seasons.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>

#include "base/thread_pool.h"

namespace reckon::forecast {
namespace {

constexpr size_t kMostSeasons = 5, kFewWaves = 4;
constexpr int kUsualHarmonics = 6, kMostHarmonics = 24, kMostCalendarHarmonics = 60;
constexpr size_t kLongestFolded = 400;
constexpr double kFewestCycles = 1.6;
constexpr size_t kLineColumns = 2;
constexpr double kCostOfAWave = 4;  // What the score charges for its two weights.

bool has_sine(double period, int harmonic) { return std::abs(2 * harmonic - period) > 1e-6; }

// The higher a harmonic, the less likely that a season has it.
double rarity_of(int harmonic) { return 2 * std::log(harmonic); }

// Gives it all the harmonics that the values can tell from those of `others`.
Season with_all_harmonics(double period, int most, const Seasons& others, const Vector& values) {
  const double resolution = 1 / static_cast<double>(values.size());
  Season season{period};
  for (int k = 1; k <= most && 2 * k <= period && 2.5 * k < count_known(values); ++k) {
    const auto has_it = [&](const Season& other) {
      return std::ranges::any_of(other.harmonics,
                                 [&](int j) { return std::abs(j / other.period - k / period) < resolution; });
    };
    if (std::ranges::none_of(others, has_it)) season.harmonics.push_back(k);
  }
  return season;
}

Seasons without_weak_harmonics(const Vector& values, Seasons seasons) {
  const Regression fit = pilot_fit(values, waves_of(seasons, values.size()), values.size());
  size_t column = kLineColumns;
  for (Season& season : seasons) {
    for (const int k : std::exchange(season.harmonics, {})) {
      double evidence = fit.evidence_for(column++);
      evidence += has_sine(season.period, k) ? fit.evidence_for(column++) : kCostOfAWave / 2;
      if (evidence > kCostOfAWave + rarity_of(k)) season.harmonics.push_back(k);
    }
  }
  std::erase_if(seasons, [](const Season& season) { return season.harmonics.empty(); });
  return seasons;
}

// Errors that swing can look like a season, so they compete with one that no calendar suggests.
double best_score(const Vector& values, const Regressors& waves, bool may_swing) {
  const Regression pilot = pilot_fit(values, waves, values.size());
  const Vector shape = pilot.sum_from(kLineColumns);
  Regressors trend = line(values.size(), /*has_slope=*/true);
  double score = pilot.score();
  if (may_swing) score = std::min(score, Regression::fit(values, trend, waves, shape, {Memory::kSwinging}).score());
  if (waves.empty()) return score;
  trend.push_back(growth_of(shape, values.size()));
  return std::min(score, Regression::fit(values, trend, waves, shape, pilot.form()).score());
}

struct Suspect {
  enum class Origin { kHint, kWhole, kFraction };

  double period;
  Origin origin;
  Season season;
  double score = 0;  // Beside that of no season.
};

// The whole period by which the steps fall into the most different groups.
std::optional<double> best_fold(const Vector& errors, size_t longest) {
  std::optional<double> best;
  double best_evidence = 0;
  const double variance = dot(errors, errors) / static_cast<double>(errors.size());
  for (size_t period = 2; period <= longest; ++period) {
    Vector sums(period);
    for (size_t t = 0; t < errors.size(); ++t) sums[t % period] += errors[t];
    const auto groups = static_cast<double>(period);
    const double explained = dot(sums, sums) * groups / static_cast<double>(errors.size());
    const double evidence = (explained / variance - (groups - 1)) / std::sqrt(groups - 1);
    if (evidence > best_evidence) std::tie(best, best_evidence) = std::pair(groups, evidence);
  }
  return best;
}

std::optional<double> best_peak(const Vector& errors, double longest) {
  const Vector strengths = periodogram(errors);
  const double cycle = 2 * static_cast<double>(strengths.size());
  std::optional<size_t> best;
  for (auto i = static_cast<size_t>(std::ceil(cycle / longest)); i + 1 < strengths.size(); ++i) {
    if (strengths[i] >= strengths[i - 1] && (!best || strengths[i] > strengths[*best])) best = i;
  }
  return best ? std::optional(cycle / static_cast<double>(*best)) : std::nullopt;
}

class SeasonSearch {
 public:
  SeasonSearch(Vector values, const SeasonHints& hints)
      : values_(std::move(values)),
        rest_(values_),
        hints_(hints),
        longest_(static_cast<double>(values_.size()) / kFewestCycles) {}

  Seasons run() && {
    while (found_.size() < kMostSeasons + hints_.periods.size()) {
      std::vector<Suspect> all = suspects();
      const double plain = best_score(rest_, {}, false), swinging = best_score(rest_, {}, true);
      parallel_for(std::ssize(all),
                   [&](int64_t i) { examine(all[i], all[i].origin == Suspect::Origin::kHint ? plain : swinging); });
      const auto best = std::ranges::min_element(all, {}, &Suspect::score);
      if (best == all.end() || !(best->score < 0)) break;
      found_.push_back(best->season);
      sharpen_earlier(best->origin == Suspect::Origin::kFraction);
    }
    return std::move(found_);
  }

 private:
  [[nodiscard]] Vector shape_of(const Seasons& seasons) const {
    return pilot_fit(values_, waves_of(seasons, values_.size()), values_.size()).sum_from(kLineColumns);
  }

  // Each season blurred the others while it was unknown.
  void sharpen_earlier(bool is_fraction) {
    is_fraction_.push_back(is_fraction);
    for (size_t i = 0; i + 1 < found_.size(); ++i) {
      if (!is_fraction_[i]) continue;
      Seasons others = found_;
      others.erase(others.begin() + static_cast<int64_t>(i));
      found_[i].period = sharpened(values_, found_[i], others);
    }
    rest_ = without(values_, shape_of(found_));
  }

  [[nodiscard]] std::vector<Suspect> suspects() const {
    using enum Suspect::Origin;
    std::vector<Suspect> all;
    const auto add = [&](double period, Suspect::Origin origin) {
      const auto is_same = [&](const auto& other) { return other.period == period; };
      if (period < 2 || period > longest_ || std::ranges::any_of(all, is_same) ||
          std::ranges::any_of(found_, is_same)) {
        return;
      }
      const auto is_near = [&](double hint) {
        return std::abs(1 / hint - 1 / period) < 0.4 / static_cast<double>(rest_.size());
      };
      if (origin == kHint || std::ranges::none_of(hints_.periods, is_near)) all.push_back({period, origin});
    };
    for (const double period : hints_.periods) add(period, kHint);
    if (hints_.are_complete) return all;
    const size_t steps = rest_.size();
    // Differences show short seasons, and the values themselves long ones.
    for (const Vector& errors :
         {pilot_fit(rest_, {}, steps).errors(), Regression(rest_, line(steps, true), {}, {}).errors()}) {
      if (const auto period = best_fold(errors, std::min(kLongestFolded, steps / 2))) add(*period, kWhole);
      if (const auto period = best_peak(errors, longest_)) {
        add(std::round(*period), kWhole);
        add(*period, kFraction);
      }
    }
    return all;
  }

  static double sharpened(const Vector& values, Season season, const Seasons& others) {
    const size_t steps = values.size();
    Seasons all = others;
    all.push_back(season);
    const Regression pilot = pilot_fit(values, waves_of(all, steps), steps);
    const size_t own = waves_of({season}, 1).size(), first = kLineColumns + waves_of(all, 1).size() - own;
    const Vector rest = without(values, without(pilot.sum_from(kLineColumns), pilot.sum_from(first)));
    const double frequency = 1 / season.period, slack = 0.4 / static_cast<double>(steps) / season.harmonics.back();
    const auto cost = [&](double tried) {
      season.period = 1 / tried;
      Regressors columns = line(steps, /*has_slope=*/true);
      std::ranges::copy(waves_of({season}, steps), std::back_inserter(columns));
      return Regression(rest, columns, pilot.form(), pilot.parameters()).score();
    };
    return 1 / minimize_between(cost, frequency - slack, std::min(frequency + slack, 0.5));
  }

  void examine(Suspect& suspect, double score_without) const {
    const bool is_hint = suspect.origin == Suspect::Origin::kHint,
               is_fraction = suspect.origin == Suspect::Origin::kFraction;
    Seasons others = found_;
    // A week leaves the harmonics of a day to the day.
    for (const double period : hints_.periods) {
      if (is_hint && period < suspect.period) {
        others.push_back(with_all_harmonics(period, kMostCalendarHarmonics, {}, rest_));
      }
    }
    const double period = is_fraction ? sharpened(rest_, {suspect.period, {1}}, {}) : suspect.period;
    const Season whole = with_all_harmonics(period, is_hint ? kMostCalendarHarmonics : kMostHarmonics, others, rest_);
    const Seasons kept = without_weak_harmonics(rest_, {whole});
    if (kept.empty()) return;
    Season& season = suspect.season = kept.front();
    // A few waves without the fundamental are separate seasons, whose lengths happen to nearly divide this one.
    if (const int lowest = season.harmonics.front(); !is_hint && season.harmonics.size() <= kFewWaves) {
      std::erase_if(season.harmonics, [&](int k) { return k % lowest != 0; });
    }
    if (is_fraction && season.harmonics.back() > 1) season.period = sharpened(rest_, season, {});

    const Regressors waves = waves_of({season}, rest_.size());
    const double count = count_known(rest_);
    double cost =
        is_hint ? 1 : (is_fraction ? 6 + 3 * std::log(count) : 8 + 2 * std::log(period)) + 24 * period / count;
    for (const int k : season.harmonics) cost += is_hint && k <= kUsualHarmonics ? 0 : rarity_of(k);
    // Chance goes further where few values are left to judge by.
    const double left = count - static_cast<double>(waves.size() + kLineColumns + 2);
    suspect.score = best_score(rest_, waves, !is_hint) - score_without + cost * count / std::max(left, 1.0);
    // With only every third harmonic, it is a season of a third of the length.
    const int divisor =
        is_hint ? 1 : std::reduce(season.harmonics.begin(), season.harmonics.end(), 0, std::gcd<int, int>);
    season.period /= divisor;
    for (int& k : season.harmonics) k /= divisor;
  }

  Vector values_;
  Vector rest_;  // Without the seasons that were found.
  const SeasonHints& hints_;
  double longest_;
  Seasons found_;
  std::vector<bool> is_fraction_;  // For each of those, whether its period was measured.
};

}  // namespace

Regressors waves_of(const Seasons& seasons, size_t steps) {
  Regressors waves;
  for (const Season& season : seasons) {
    for (const int k : season.harmonics) {
      const double turn = 2 * std::numbers::pi * k / season.period;
      waves.push_back(tabulate(steps, [&](double step) { return std::cos(turn * step); }));
      if (has_sine(season.period, k)) {
        waves.push_back(tabulate(steps, [&](double step) { return std::sin(turn * step); }));
      }
    }
  }
  return waves;
}

Regressor growth_of(const Vector& shape, size_t count) {
  return tabulate(shape.size(),
                  [&](double t) { return shape[static_cast<size_t>(t)] * (t / static_cast<double>(count) - 0.5); });
}

Regression pilot_fit(const Vector& values, const Regressors& waves, size_t steps) {
  const ProcessForm form{values.size() < 24 ? Memory::kLevel : Memory::kLevelAndFading};
  const Regressors trend = line(steps, /*has_slope=*/true);
  Regressors all = trend;
  all.insert(all.end(), waves.begin(), waves.end());
  const Vector shape =
      waves.empty() ? Vector() : Regression(values, all, form, form.first_guess()).sum_from(kLineColumns);
  return Regression::fit(values, trend, waves, shape, form);
}

Seasons find_seasons(const Vector& values, const SeasonHints& hints) { return SeasonSearch(values, hints).run(); }

Seasons reshape_seasons(const Vector& values, const Seasons& seasons) {
  Seasons whole;
  for (size_t i = 0; i < seasons.size(); ++i) {
    Seasons others = whole;
    others.insert(others.end(), seasons.begin() + static_cast<int64_t>(i) + 1, seasons.end());
    const int most = std::max(seasons[i].harmonics.back(), i == 0 ? kUsualHarmonics : 2);
    whole.push_back(with_all_harmonics(seasons[i].period, most, others, values));
  }
  const bool is_affordable = static_cast<double>(waves_of(whole, 1).size()) < 0.6 * count_known(values);
  return whole.empty() ? whole : without_weak_harmonics(values, is_affordable ? whole : seasons);
}

}  // namespace reckon::forecast
