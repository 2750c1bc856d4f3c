#include "timeseries/written_times.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

namespace reckon::timeseries {
namespace {

std::optional<double> days_of(int64_t year, int64_t month, int64_t day) {
  if (year < 1500 || year >= 3000 || month > 12) return std::nullopt;
  const auto date = std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  if (!date.ok()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

}  // namespace

std::optional<double> days_of_digits(double number) {
  if (number != std::floor(number) || number < 1e5 || number >= 1e14) return std::nullopt;
  auto digits = static_cast<int64_t>(number < 1e6 ? 100 * number + 1 : number);
  while (digits < 10'000'000'000'000) digits *= 100;
  const int64_t date = digits / 1'000'000, hour = digits / 10'000 % 100, minute = digits / 100 % 100,
                second = digits % 100;
  const std::optional<double> days = days_of(date / 10'000, date / 100 % 100, date % 100);
  // Before 1900, ten digits are likelier to be Unix time.
  if (!days || hour > 23 || minute > 59 || second > 59 || (number >= 1e8 && date < 19'000'000)) return std::nullopt;
  return *days + static_cast<double>((hour * 60 + minute) * 60 + second) / 86'400;
}

std::optional<double> days_of_period(std::string cell) {
  std::erase_if(cell, [](char c) { return c == ' ' || c == '-' || c == '/' || c == '.'; });
  if (cell.size() < 6 || cell.size() > 7) return std::nullopt;
  if (cell[0] > '9') std::ranges::rotate(cell, cell.end() - 4);
  const char mark = static_cast<char>(std::exchange(cell[4], '0') | 0x20);  // In lower case.
  if (cell.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
  const int64_t year = std::stoi(cell.substr(0, 4)), count = std::stoi(cell.substr(4));
  if (count < 1) return std::nullopt;
  if (mark == 'q' || mark == 'm') return days_of(year, mark == 'q' ? 3 * count - 2 : count, 1);
  const std::optional<double> in_first_week = days_of(year, 1, 4);
  if (mark != 'w' || count > 53 || !in_first_week) return std::nullopt;
  return 7 * (std::floor((*in_first_week - kFirstMonday) / 7) + static_cast<double>(count - 1)) + kFirstMonday;
}

void read_midnights_as_days(const std::vector<std::string>& cells, std::vector<double>& days) {
  bool is_west = false;
  for (const std::string& cell : cells) {
    const size_t clock = std::min(cell.find(" 00:00"), cell.find("T00:00"));
    const size_t zone = clock == std::string::npos ? clock : cell.find_first_not_of("0:. ", clock + 1);
    if (zone == std::string::npos || (cell[zone] != '+' && cell[zone] != '-' && cell[zone] != 'Z')) return;
    is_west |= cell[zone] == '-';
  }
  for (double& day : days) day = is_west ? std::floor(day) : std::ceil(day);
}

}  // namespace reckon::timeseries
