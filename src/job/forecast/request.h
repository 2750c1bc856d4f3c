#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reckon/timeseries/readers.h"

namespace reckon::forecast {

inline constexpr int64_t kLongestHorizon = 100'000;

struct Request {
  std::vector<std::string> tables;
  std::string time;
  std::vector<std::string> values;
  int64_t horizon = 1;
  double interval = 0.9;
  std::vector<double> periods;                     ///< Empty: they are found.
  std::optional<int64_t> held_out = std::nullopt;  ///< The steps of the backtest. Unset: the last fifth.
  timeseries::RepeatedTimes repeated = timeseries::RepeatedTimes::kMean;
  std::vector<std::string> overrides;  ///< Of the keys of a job's `data`.
};

}  // namespace reckon::forecast
