// The ways of writing a series' times that a table's reader does not take for dates. Each gives days since 1970.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace reckon::timeseries {

constexpr double kFirstMonday = 4;  ///< 1970-01-05.

/// Of 202401, 20240131, or that with the hour, minute and second.
std::optional<double> days_of_digits(double number);

/// Of 2024-Q1, Q1 2024, 2024M01 or the ISO week 2024-W05.
std::optional<double> days_of_period(std::string cell);

/// 2024-01-31 00:00:00+01:00 stands for that day, although in UTC it falls on the one before.
void read_midnights_as_days(const std::vector<std::string>& cells, std::vector<double>& days);

}  // namespace reckon::timeseries
