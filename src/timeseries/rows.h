#pragma once

#include <string>
#include <vector>

#include "reckon/timeseries/readers.h"

namespace reckon::timeseries {

/// A series as it was given.
struct GivenRows {
  std::string source;  ///< What messages call it.
  std::vector<double> times;
  std::string time_name = kTimes;
  bool has_dates = false;
  std::vector<std::string> names;
  std::vector<double> values;  ///< For each time, one for each name.
  Nest exogenous;
};

/// Puts them on their timeline.
Series arrange(const GivenRows& rows, RepeatedTimes repeated);

}  // namespace reckon::timeseries
