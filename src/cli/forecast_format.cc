#include "cli/forecast_format.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cli/console.h"
#include "formats/csv_writer.h"
#include "formats/json_string.h"

namespace reckon::cli {
namespace {

using forecast::FieldForecast;
using forecast::Outlook;
using Members = std::vector<std::pair<std::string, std::string>>;

std::string json_text(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

std::string json_number(double number) {
  return std::isfinite(number) ? fmt::format("{:.{}g}", number, std::abs(number) < 1e7 ? 10 : 16) : "null";
}

std::string json_list(const std::vector<std::string>& items) { return fmt::format("[{}]", fmt::join(items, ", ")); }

std::string json_object(const Members& members) {
  std::string json;
  for (const auto& [name, value] : members) {
    json += fmt::format("{}{}: {}", json.empty() ? "" : ", ", json_text(name), value);
  }
  return "{" + json + "}";
}

// Without the time. With several fields, each name starts with the field's.
Members numbers_at(const Outlook& outlook, int64_t step) {
  Members numbers;
  for (const FieldForecast& field : outlook.fields) {
    const std::string prefix = outlook.fields.size() > 1 ? field.name + "_" : "";
    numbers.insert(numbers.end(), {{prefix + "mean", json_number(field.forecast.mean[step])},
                                   {prefix + "lower", json_number(field.forecast.lower[step])},
                                   {prefix + "upper", json_number(field.forecast.upper[step])}});
  }
  return numbers;
}

std::vector<std::string> json_rows(const Outlook& outlook) {
  std::vector<std::string> rows;
  for (int64_t step = 0; step < outlook.horizon; ++step) {
    Members row = numbers_at(outlook, step);
    const std::string time = outlook.label(outlook.steps + step);
    row.emplace(row.begin(), "time", outlook.timeline.has_dates() ? json_text(time) : time);
    rows.push_back(json_object(row));
  }
  return rows;
}

std::string json_field(const FieldForecast& field) {
  std::vector<std::string> periods(field.periods.size());
  std::ranges::transform(field.periods, periods.begin(), json_number);
  std::string backtest = "null";
  if (const auto& test = field.backtest) {
    backtest = json_object({{"steps", std::to_string(test->naive.size())},
                            {"mae", json_number(test->misses.mean_absolute)},
                            {"rmse", json_number(test->misses.root_mean_squared)},
                            {"coverage", json_number(test->coverage)},
                            {"season", std::to_string(test->season)},
                            {"seasonal_naive_mae", json_number(test->naive_misses.mean_absolute)},
                            {"seasonal_naive_rmse", json_number(test->naive_misses.root_mean_squared)}});
  }
  return json_object({{"name", json_text(field.name)},
                      {"model", json_text(field.model)},
                      {"periods", json_list(periods)},
                      {"backtest", backtest}});
}

}  // namespace

std::string format_csv(const Outlook& outlook) {
  std::string csv = "time";
  for (const auto& [name, number] : numbers_at(outlook, 0)) append_csv_cell(csv += ',', name);
  for (int64_t step = 0; step < outlook.horizon; ++step) {
    csv += '\n' + outlook.label(outlook.steps + step);
    for (const auto& [name, number] : numbers_at(outlook, step)) csv += ',' + number;
  }
  return csv + '\n';
}

std::string format_json_lines(const Outlook& outlook) {
  return fmt::format("{}\n", fmt::join(json_rows(outlook), "\n"));
}

std::string format_summary(const Outlook& outlook) {
  std::string text;
  for (const FieldForecast& field : outlook.fields) {
    text += fmt::format("{}: {}\n", printable(field.name), field.model);
    const auto& test = field.backtest;
    if (!test) continue;
    const auto row = [](const std::string& name, const forecast::Misses& misses) {
      return fmt::format("  {:<28} {:>10.4g} {:>10.4g}", name, misses.mean_absolute, misses.root_mean_squared);
    };
    text += fmt::format(
        "  {:<28} {:>10} {:>10}  within the {:.4g}% interval\n{}  {:.0f}%\n{}\n",
        fmt::format("backtest on the last {}", test->naive.size()), "MAE", "RMSE", 100 * outlook.interval,
        row("forecast", test->misses), 100 * test->coverage,
        row(test->season > 1 ? fmt::format("seasonal naive, {} steps", test->season) : "naive, the last value",
            test->naive_misses));
  }
  return text;
}

std::string format_json(const Outlook& outlook, const std::string& plot) {
  std::vector<std::string> fields(outlook.fields.size());
  std::ranges::transform(outlook.fields, fields.begin(), json_field);
  return json_object({{"step", json_text(outlook.timeline.spacing())},
                      {"horizon", std::to_string(outlook.horizon)},
                      {"interval", json_number(outlook.interval)},
                      {"fields", json_list(fields)},
                      {"forecast", json_list(json_rows(outlook))},
                      {"plot", plot.empty() ? "null" : json_text(plot)}}) +
         '\n';
}

}  // namespace reckon::cli
