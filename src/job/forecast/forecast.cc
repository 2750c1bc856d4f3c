#include "job/forecast/forecast.h"

#include <algorithm>
#include <cmath>

#include "base/messages.h"
#include "base/pipes.h"
#include "job/data.h"

namespace reckon::forecast {
namespace {

constexpr size_t kMostFittedSteps = 6000;
constexpr int64_t kMostBacktestRounds = 50;
constexpr size_t kMostFields = 1000;
constexpr size_t kFewestAroundAFreak = 24, kValuesPerFreak = 50;
constexpr double kFreakishMoves = 4;  // Times the move from one step to the next that nine in ten stay under.

CsvOptions table_options(const std::vector<std::string>& overrides) {
  const std::vector<std::string> keys = {"data.names",      "data.delimiter",   "data.skip_rows", "data.encoding",
                                         "data.format",     "data.na_values",   "data.replace",   "data.decimal",
                                         "data.date_order", "data.max_bad_rows"};
  job::Yaml document = job::parse_yaml("{}", {.name = "--set", .has_lines = false});
  for (const std::string& assignment : overrides) {
    if (std::ranges::none_of(keys, [&](const std::string& key) { return assignment.starts_with(key); })) {
      fail("--set {} is not about how the table is read. {}", quote(assignment),
           suggest(assignment.substr(0, assignment.find('=')), keys));
    }
    job::apply_override(document, assignment);
  }
  return job::read_data(job::Setting(document)["data"]).table;
}

timeseries::Series read_series(const Request& request) {
  for (const std::string& table : request.tables) {
    if (table == kStandardInput) spool_standard_input();
    if (is_pipe(table)) fail("{} is a pipe, and the table is read twice. Give it on standard input, as -.", table);
  }
  return timeseries::CSVReader(request.tables, {.time = request.time,
                                                .values = request.values,
                                                .repeated = request.repeated,
                                                .table = table_options(request.overrides)})
      .series();
}

// Where the steps that a model is fitted on start, if they end at `end`.
size_t fitted_from(const Vector& values, size_t end) {
  size_t first = end, known = 0;
  for (size_t t = end; t-- > 0;) {
    if (end - t > kMostFittedSteps && known >= Ensemble::kFewestValues) break;
    if (std::isnan(values[t])) continue;
    first = t;
    ++known;
  }
  return first;
}

Vector between(const Vector& values, size_t begin, size_t end) { return {values.data() + begin, values.data() + end}; }

// The places of lone values that are far from their neighbours. Spikes that are common, or that come back with a
// season, belong to the series, and the last values may be the start of a new level.
std::vector<size_t> find_freaks(const Vector& values, const SeasonHints& hints) {
  std::vector<size_t> places, freaks;
  Vector known, moves;
  for (size_t t = 0; t < values.size(); ++t) {
    if (std::isnan(values[t])) continue;
    if (!known.empty()) moves.push_back(std::abs(values[t] - known.back()));
    places.push_back(t);
    known.push_back(values[t]);
  }
  if (known.size() < kFewestAroundAFreak) return {};
  std::ranges::sort(moves);
  const double limit = kFreakishMoves * moves[moves.size() * 9 / 10];
  for (size_t i = 1; limit > 0 && i + 2 < known.size(); ++i) {
    Vector near = between(known, i < 2 ? 0 : i - 2, i + 3);
    std::ranges::sort(near);
    if (std::abs(known[i] - near[2]) > limit) freaks.push_back(places[i]);
  }
  if (freaks.size() > 1 + known.size() / kValuesPerFreak) return {};
  Vector periods = hints.periods;
  for (size_t i = 2; i < freaks.size(); ++i) {
    const size_t apart = freaks[i] - freaks[i - 1];
    if (apart == freaks[i - 1] - freaks[i - 2]) periods.push_back(static_cast<double>(apart));
  }
  const auto comes_back = [&, all = freaks](size_t t) {
    return std::ranges::any_of(all, [&](size_t other) {
      const double apart = std::abs(static_cast<double>(other) - static_cast<double>(t));
      return std::ranges::any_of(periods, [&](double period) { return std::abs(apart - period) < 1; });
    });
  };
  std::erase_if(freaks, comes_back);
  return freaks;
}

Vector without_freaks(Vector values, const SeasonHints& hints) {
  for (const size_t t : find_freaks(values, hints)) values[t] = NAN;
  return values;
}

// The user's, or the calendar's unless the series shows another and not that.
int64_t naive_season(const SeasonHints& hints, const Vector& found, size_t count) {
  const bool is_hinted = !hints.periods.empty() && hints.periods[0] <= static_cast<double>(count) &&
                         (hints.are_complete || found.empty() || std::ranges::count(found, hints.periods[0]) > 0);
  return std::llround(is_hinted ? hints.periods[0] : found.empty() ? 1 : found[0]);
}

double naive_forecast(const Vector& values, int64_t known, int64_t step, int64_t season) {
  for (int64_t t = step - season * ((step - known) / season + 1); t >= 0; t -= season) {
    if (!std::isnan(values[t])) return values[t];
  }
  return season > 1 ? naive_forecast(values, known, step, 1) : NAN;
}

Misses misses_of(const Vector& forecast, const Vector& actual) {
  Misses misses;
  const double count = count_known(actual);
  for (size_t t = 0; t < actual.size(); ++t) {
    if (std::isnan(actual[t])) continue;
    misses.mean_absolute += std::abs(forecast[t] - actual[t]) / count;
    misses.root_mean_squared = std::hypot(misses.root_mean_squared, (forecast[t] - actual[t]) / std::sqrt(count));
  }
  return misses;
}

std::optional<Backtest> backtest(const Vector& values, size_t held_out, const SeasonHints& hints,
                                 const Request& request) {
  const size_t end = values.size(), split = end - held_out, first = fitted_from(values, split);
  const Vector actual = between(values, split, end), fitted = between(values, first, split);
  if (count_known(actual) == 0 || count_known(fitted) < Ensemble::kFewestValues) return std::nullopt;
  const Ensemble ensemble(without_freaks(fitted, hints), hints, end - first);
  Backtest test{.season = naive_season(hints, ensemble.periods(), fitted.size())};
  for (size_t start = split; start < end; start += request.horizon) {
    const size_t count = std::min<size_t>(request.horizon, end - start);
    const Band band = ensemble.predict(without_freaks(between(values, first, start), hints), count, request.interval);
    for (size_t i = 0; i < count; ++i) {
      test.forecast.mean.push_back(band.mean[i]);
      test.forecast.lower.push_back(band.lower[i]);
      test.forecast.upper.push_back(band.upper[i]);
      test.naive.push_back(
          naive_forecast(values, static_cast<int64_t>(start), static_cast<int64_t>(start + i), test.season));
      test.coverage += values[start + i] >= band.lower[i] && values[start + i] <= band.upper[i] ? 1 : 0;
    }
  }
  test.coverage /= count_known(actual);
  test.misses = misses_of(test.forecast.mean, actual);
  test.naive_misses = misses_of(test.naive, actual);
  return test;
}

int64_t held_out_steps(const Request& request, int64_t steps) {
  const int64_t most = kMostBacktestRounds * request.horizon;
  if (!request.held_out) return std::min({(steps + 2) / 5, most, std::max<int64_t>(request.horizon, kMostFittedSteps)});
  if (*request.held_out > std::max<int64_t>(steps - Ensemble::kFewestValues, 0)) {
    fail("--backtest is {}, and the series has {} steps. At least {} must come before the backtest.", *request.held_out,
         steps, Ensemble::kFewestValues);
  }
  if (*request.held_out > 20 * most) {
    fail("--backtest is {}, and may be at most {} horizons. Lower it.", *request.held_out, 20 * kMostBacktestRounds);
  }
  return *request.held_out;
}

void warn_of_doubts(const FieldForecast& field, const SeasonHints& hints, int64_t horizon) {
  const std::string name = quote(field.name);
  const auto steps = static_cast<double>(field.values.size()), known = count_known(field.values);
  if (field.forecast.lower == field.forecast.upper) notice("{} is constant, and so is its forecast.", name);
  if (known < 12) {
    warn("{} has only {} values, so its forecast is a rough one.", name, known);
  } else if (static_cast<double>(horizon) > steps) {
    warn("The horizon, {}, is longer than the series, which has {} steps. Do not rely on its far end.", horizon, steps);
  }
  for (const double period : std::span(hints.periods)
                                 .first(hints.are_complete      ? hints.periods.size()
                                        : hints.periods.empty() ? 0
                                                                : 1)) {
    if (std::ranges::count(field.periods, period) > 0) continue;
    if (steps < 2 * period) {
      notice("The series has {} steps, too few to be sure of a season of {:.5g}. That takes two of them.", steps,
             period);
    } else if (hints.are_complete) {
      notice("{} shows no season of {:.5g} steps, so its forecast has none.", name, period);
    }
  }
}

void forecast_field(FieldForecast& field, const Outlook& outlook, const SeasonHints& hints, const Request& request,
                    int64_t held_out) {
  const Vector& values = field.values;
  const size_t first = fitted_from(values, values.size());
  const Vector recent = between(values, first, values.size()), fitted = without_freaks(recent, hints);
  if (const std::vector<size_t> freaks = find_freaks(recent, hints); !freaks.empty()) {
    notice("{} has {} far from the rest, first {} at {}. The models pass over such values.", quote(field.name),
           freaks.size() == 1 ? "a value" : fmt::format("{} values", freaks.size()), recent[freaks[0]],
           outlook.label(static_cast<int64_t>(first + freaks[0])));
  }
  const Ensemble ensemble(fitted, hints, fitted.size() + request.horizon);
  field.forecast = ensemble.predict(fitted, request.horizon, request.interval);
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (!std::ranges::all_of(field.forecast.upper, is_finite) || !std::ranges::all_of(field.forecast.lower, is_finite)) {
    fail("The forecast of {} grows beyond all numbers. Lower --horizon.", quote(field.name));
  }
  field.model = ensemble.description();
  field.periods = ensemble.periods();
  warn_of_doubts(field, hints, request.horizon);
  if (request.held_out == 0) return;
  field.backtest = backtest(values, held_out, hints, request);
  if (!field.backtest) notice("{} has too few values for a backtest.", quote(field.name));
}

}  // namespace

Outlook forecast_table(const Request& request) {
  const timeseries::Series series = read_series(request);
  const size_t width = series.names.size();
  if (width > kMostFields) {
    fail("The table has {} fields of numbers, and the most is {}. Choose with --value.", width, kMostFields);
  }
  Outlook outlook{series.time_name,         series.timeline, series.first_step,
                  series.values.shape()[0], request.horizon, request.interval};
  const SeasonHints hints{request.periods.empty() ? series.timeline.seasons() : request.periods,
                          !request.periods.empty()};
  const int64_t held_out = held_out_steps(request, outlook.steps);
  const std::span<const double> cells = series.values.data<double>();
  for (size_t column = 0; column < width; ++column) {
    FieldForecast field{series.names[column]};
    for (size_t i = column; i < cells.size(); i += width) field.values.push_back(cells[i]);
    if (const double known = count_known(field.values); known < Ensemble::kFewestValues) {
      const std::string fault = fmt::format("{} has values at {} time{}, and a forecast needs {} or more.",
                                            quote(field.name), known, known == 1 ? "" : "s", Ensemble::kFewestValues);
      if (!request.values.empty() || (column + 1 == width && outlook.fields.empty())) fail("{}", fault);
      warn("{} It is left out.", fault);
      continue;
    }
    forecast_field(field, outlook, hints, request, held_out);
    outlook.fields.push_back(std::move(field));
  }
  return outlook;
}

}  // namespace reckon::forecast
