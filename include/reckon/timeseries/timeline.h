#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace reckon::timeseries {

/// Numbers evenly spaced times as consecutive steps, which is how the models take them. Whole numbers that rise by 1
/// are their own steps. A date is its days since 1970-01-01 UTC, and its steps may be months or weekdays.
class Timeline {
 public:
  Timeline() = default;
  /// These two find the spacing of finite `times`, which may be in any order, repeat and have gaps.
  static Timeline of_numbers(std::span<const double> times);
  static Timeline of_dates(std::span<const double> days);

  [[nodiscard]] bool has_dates() const { return unit_ != Unit::kNumber; }
  /// The nearest step. Throws InvalidArgument if it is beyond 2⁵².
  [[nodiscard]] int64_t step_of(double time) const;
  /// Whether `time` is within a hundredth of a step of one.
  [[nodiscard]] bool is_on_step(double time) const;
  [[nodiscard]] double time_of(int64_t step) const;
  /// "1961-01-01", "2024-01-31T08:00:00" or "17.5".
  [[nodiscard]] std::string label(int64_t step) const;
  /// "1 month", "15 minutes" or "0.5".
  [[nodiscard]] std::string spacing() const;
  /// The steps in an hour, a day, a week and a year, of those that hold two or more. First is the usual season of such
  /// a series, as 24 is for hours.
  [[nodiscard]] std::vector<double> seasons() const;

 private:
  enum class Unit { kNumber, kSecond, kWeekday, kMonth };

  [[nodiscard]] double in_units(double time) const;
  void find_stride(std::span<const double> times);

  Unit unit_ = Unit::kNumber;
  double stride_ = 1;  // These two are in units.
  double offset_ = 0;
  unsigned day_of_month_ = 1;
  double time_of_day_ = 0;
};

}  // namespace reckon::timeseries
