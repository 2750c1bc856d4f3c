#pragma once

#include <string>

#include "job/forecast/forecast.h"

namespace reckon::cli {

/// These two have a row for each step of the forecast.
std::string format_csv(const forecast::Outlook& outlook);
std::string format_json_lines(const forecast::Outlook& outlook);

/// The backtest and the models, to be read.
std::string format_summary(const forecast::Outlook& outlook);
/// All of it, as one object on one line. `plot` may be empty.
std::string format_json(const forecast::Outlook& outlook, const std::string& plot);

}  // namespace reckon::cli
