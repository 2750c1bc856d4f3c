#include "reckon/timeseries/timeline.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <optional>

#include "base/messages.h"
#include "reckon/formats/dates.h"
#include "timeseries/written_times.h"

namespace reckon::timeseries {
namespace {

// Steps by the clock are counted in milliseconds.
constexpr double kSecond = 1000, kMinute = 60 * kSecond, kHour = 60 * kMinute, kDay = 24 * kHour, kWeek = 7 * kDay,
                 kYear = 365.25 * kDay;
constexpr double kYear10000 = 2'932'897;  // In days.
constexpr double kLargestStep = 0x1p52;

double floored_mod(double x, double y) { return x - y * std::floor(x / y); }
bool is_whole(double x) { return x == std::floor(x) && std::abs(x) < 0x1p62; }

std::chrono::year_month_day calendar_day(double days) {
  return std::chrono::sys_days(std::chrono::days(static_cast<int64_t>(std::floor(days))));
}
int day_of_month(double days) { return static_cast<int>(static_cast<unsigned>(calendar_day(days).day())); }

std::vector<double> distinct_in_order(std::vector<double> numbers) {
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  return numbers;
}

std::vector<double> distances_between(const std::vector<double>& sorted) {
  std::vector<double> distances;
  for (size_t i = 1; i < sorted.size(); ++i) distances.push_back(sorted[i] - sorted[i - 1]);
  return distances;
}

double lower_median(std::vector<double> numbers) {
  const auto middle = numbers.begin() + (std::ssize(numbers) - 1) / 2;
  std::ranges::nth_element(numbers, middle);
  return *middle;
}

bool nearly_all(const std::vector<double>& numbers, const auto& holds) {
  return 10 * std::ranges::count_if(numbers, holds) >= 9 * std::ssize(numbers);
}

struct Grid {
  double stride;
  double anchor;
};

// Readings that are taken at some time in each hour or day scatter around a round step, which no distance gives.
std::optional<Grid> round_grid(const std::vector<double>& places, double distance) {
  std::vector<double> strides = {kDay, kWeek, 2 * kWeek, 4 * kWeek};
  for (const double unit : {1.0, 10.0, 100.0, kSecond, kMinute, kHour}) {
    for (const int count : {1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30}) {
      if (count * unit < kDay) strides.push_back(count * unit);
    }
  }
  const auto mismatch = [&](double stride) { return std::abs(std::log(stride / distance)); };
  const double stride = std::ranges::min(strides, {}, mismatch), turn = 2 * std::numbers::pi / stride;
  std::complex<double> sum;
  for (const double x : places) sum += std::polar(1.0, std::remainder(x, stride) * turn);
  const auto count = static_cast<double>(places.size());
  if (mismatch(stride) > 0.2 || std::abs(sum) < std::max(count / 4, 2 * std::sqrt(count))) return std::nullopt;
  const auto from_centre = [&](double x) { return std::abs(std::remainder(x - std::arg(sum) / turn, stride)); };
  return Grid{stride, std::ranges::min(places, {}, from_centre)};
}

}  // namespace

Timeline Timeline::of_numbers(std::span<const double> times) {
  Timeline timeline;
  timeline.find_stride(times);
  return timeline;
}

Timeline Timeline::of_dates(std::span<const double> days) {
  Timeline timeline;
  timeline.unit_ = Unit::kSecond;
  timeline.stride_ = kDay;
  const std::vector<double> sorted = distinct_in_order({days.begin(), days.end()});
  if (sorted.size() > 1) {
    const double usual = lower_median(distances_between(sorted));
    std::vector<double> month_days(sorted.size());
    std::ranges::transform(sorted, month_days.begin(), day_of_month);
    const double usual_day = lower_median(month_days);
    // A month's first or last working day wanders a little.
    const auto is_near = [&](double day) { return std::abs(day - usual_day) <= 4; };
    const auto is_weekday = [](double day) { return floored_mod(day - kFirstMonday, 7) < 5; };
    if (usual > 27 && nearly_all(month_days, is_near)) {
      const bool ends_months = nearly_all(sorted, [](double day) { return day_of_month(day + 1) == 1; });
      timeline.unit_ = Unit::kMonth;
      timeline.stride_ = 1;
      timeline.day_of_month_ = ends_months ? 31 : static_cast<unsigned>(usual_day);
    } else if (std::abs(usual - 1) < 1e-3 && sorted.size() > 7 && std::ranges::all_of(sorted, is_weekday)) {
      timeline.unit_ = Unit::kWeekday;
    }
    timeline.time_of_day_ = floored_mod(sorted.back(), 1);
  }
  timeline.find_stride(days);
  return timeline;
}

double Timeline::in_units(double time) const {
  if (unit_ == Unit::kNumber) return time;
  if (unit_ == Unit::kSecond) return std::round(time * kDay);
  if (unit_ == Unit::kWeekday) {
    const double days = std::floor(time) - kFirstMonday;
    return 5 * std::floor(days / 7) + floored_mod(days, 7);
  }
  const std::chrono::year_month_day day = calendar_day(time);
  return 12 * (static_cast<int>(day.year()) - 1970.0) + static_cast<unsigned>(day.month()) - 1;
}

void Timeline::find_stride(std::span<const double> times) {
  std::vector<double> places(times.size());
  std::ranges::transform(times, places.begin(), [&](double time) { return in_units(time); });
  places = distinct_in_order(std::move(places));
  if (places.empty()) return;
  double anchor = places.back();
  if (places.size() > 1) {
    const std::vector<double> distances = distances_between(places);
    const double span = places.back() - places.front();
    stride_ = lower_median(distances);
    anchor = places[distances.rend() - std::find(distances.rbegin(), distances.rend(), stride_)];
    const auto fits_within = [&](double share) {
      return nearly_all(places,
                        [&](double x) { return std::abs(std::remainder(x - anchor, stride_)) <= share * stride_; });
    };
    const bool are_whole = std::ranges::all_of(places, is_whole);
    int64_t divisor = 0;
    double strides = 0;
    for (const double distance : distances) {
      if (are_whole) divisor = std::gcd(divisor, static_cast<int64_t>(distance));
      strides += std::round(distance / stride_);
    }
    const bool is_sparse_grid =
        are_whole && span <= 5.0 * static_cast<double>(divisor) * static_cast<double>(places.size());
    const bool is_exact = fits_within(0);
    if (is_sparse_grid && !is_exact) {
      stride_ = static_cast<double>(divisor);
    } else if (const auto grid = unit_ == Unit::kSecond && !is_exact ? round_grid(places, stride_) : std::nullopt) {
      stride_ = grid->stride;
      anchor = grid->anchor;
    } else if (!are_whole || !fits_within(0.25)) {
      stride_ = span / strides;  // One distance is too rough a measure of times that were rounded.
    }
  }
  offset_ = floored_mod(anchor, stride_);
  if (stride_ - offset_ < 1e-9 * stride_ || offset_ < 1e-9 * stride_) offset_ = 0;
}

int64_t Timeline::step_of(double time) const {
  const double step = std::round((in_units(time) - offset_) / stride_);
  if (!(std::abs(step) <= kLargestStep)) {
    fail("The time {} is too large to count in steps of {}. Subtract the first time from all.", time, spacing());
  }
  return static_cast<int64_t>(step);
}

bool Timeline::is_on_step(double time) const {
  return std::abs(std::remainder(in_units(time) - offset_, stride_)) <= stride_ / 100;
}

double Timeline::time_of(int64_t step) const {
  const double place = offset_ + stride_ * static_cast<double>(step);
  if (unit_ == Unit::kNumber) return place;
  if (place >= in_units(kYear10000)) fail("The series would go on beyond the year 9999. Forecast fewer steps.");
  if (unit_ == Unit::kSecond) return place / kDay;
  const double whole = std::round(place);
  if (unit_ == Unit::kWeekday) return kFirstMonday + 7 * std::floor(whole / 5) + floored_mod(whole, 5) + time_of_day_;
  const auto month = std::chrono::year(1970) / 1 + std::chrono::months(static_cast<int64_t>(whole));
  const std::chrono::sys_days day =
      month / std::min(std::chrono::day(day_of_month_), (month / std::chrono::last).day());
  return static_cast<double>(day.time_since_epoch().count()) + time_of_day_;
}

std::string Timeline::label(int64_t step) const {
  const double time = time_of(step);
  if (!has_dates()) return is_whole(time) ? fmt::format("{:.0f}", time) : fmt::format("{:.13g}", time);
  const bool has_fraction = unit_ == Unit::kSecond && stride_ < 10 * kSecond && !is_whole(stride_ / kSecond);
  const double fraction = has_fraction ? floored_mod(in_units(time), kSecond) : 0;
  std::string date = format_date(time - fraction / kDay);
  const bool lacks_midnight =
      unit_ == Unit::kSecond && std::fmod(stride_, kDay) != 0 && date.find('T') == std::string::npos;
  if (lacks_midnight) date += "T00:00:00";
  return has_fraction ? fmt::format("{}.{:03.0f}", date, fraction) : date;
}

std::string Timeline::spacing() const {
  const auto counted = [&](double size, const char* noun) {
    return fmt::format("{:.6g} {}{}", stride_ / size, noun, stride_ == size ? "" : "s");
  };
  if (unit_ == Unit::kNumber) return fmt::format("{:.13g}", stride_);
  if (unit_ == Unit::kWeekday) return counted(1, "weekday");
  if (unit_ == Unit::kMonth) return is_whole(stride_ / 12) ? counted(12, "year") : counted(1, "month");
  for (const auto& [size, noun] : {std::pair(kWeek, "week"), {kDay, "day"}, {kHour, "hour"}, {kMinute, "minute"}}) {
    if (is_whole(stride_ / size) || (size == kDay && stride_ > kWeek)) return counted(size, noun);
  }
  return counted(kSecond, "second");
}

std::vector<double> Timeline::seasons() const {
  std::vector<double> seasons;
  if (unit_ == Unit::kMonth) seasons = {12};
  if (unit_ == Unit::kWeekday) seasons = {5, 5 * kYear / kWeek};
  if (unit_ == Unit::kSecond) seasons = {kDay, kWeek, kYear, kHour};
  if (unit_ == Unit::kSecond && stride_ < kMinute) std::swap(seasons.front(), seasons.back());
  for (double& season : seasons) season /= stride_;
  std::erase_if(seasons, [](double season) { return season < 2; });
  return seasons;
}

}  // namespace reckon::timeseries
