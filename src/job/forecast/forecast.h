// `reckon forecast`: from a table to a forecast of each of its values, and a backtest.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/forecast/ensemble.h"
#include "job/forecast/request.h"

namespace reckon::forecast {

struct Misses {
  double mean_absolute = 0;
  double root_mean_squared = 0;
};

/// The last steps, forecast a horizon at a time by models that were chosen and fitted without them.
struct Backtest {
  Band forecast;
  Vector naive;        ///< The value of a whole number of seasons before.
  int64_t season = 1;  ///< Of that.
  Misses misses;
  Misses naive_misses;
  double coverage = 0;
};

struct FieldForecast {
  std::string name;
  Vector values;
  Band forecast;
  std::string model;
  Vector periods;
  std::optional<Backtest> backtest = std::nullopt;
};

struct Outlook {
  std::string time;  ///< Its field.
  timeseries::Timeline timeline;
  int64_t first_step = 0;
  int64_t steps = 0;  ///< Of the table.
  int64_t horizon = 0;
  double interval = 0;
  std::vector<FieldForecast> fields;

  /// Of the step with this index, which may be past the table.
  [[nodiscard]] std::string label(int64_t index) const { return timeline.label(first_step + index); }
};

Outlook forecast_table(const Request& request);

}  // namespace reckon::forecast
