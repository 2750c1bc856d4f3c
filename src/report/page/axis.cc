#include "report/page/axis.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "report/wording.h"

namespace reckon::report {
namespace {

// The least of 1, 2 and 5 times a power of ten that is no less than `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least * (1 - 1e-9)) return factor * power;
  }
  return 10 * power;
}

std::string tick_label(double value, double step) {
  if (value == 0) return "0";
  const int exponent = static_cast<int>(std::floor(std::log10(step) + 1e-9));
  if (exponent < -5 || exponent > 11) {
    return rounded(value, static_cast<int>(std::floor(std::log10(std::abs(value)) + 1e-9)) - exponent + 1);
  }
  if (exponent < 3) return with_decimals(value, std::max(-exponent, 0));
  return with_decimals(value / std::pow(1000, exponent / 3), 0) +
         "kMB"[exponent / 3 - 1];  // NOLINT(*-integer-division)
}

}  // namespace

Axis Axis::around(std::string title, const Points& points, double Point::* coordinate) {
  double low = std::numeric_limits<double>::infinity(), high = -low;
  for (const Point& point : points) {
    if (!std::isfinite(point.*coordinate)) continue;
    low = std::min(low, point.*coordinate);
    high = std::max(high, point.*coordinate);
  }
  if (low > high) return {std::move(title)};
  const double margin = high > low ? (high - low) / 16 : low == 0 ? 1 : std::abs(low) / 16;
  return {std::move(title), low - margin, high + margin};
}

std::vector<Tick> Axis::ticks(int most) const {
  const double step = round_step(std::max((high - low) / (most - 1), is_whole ? 1.0 : 0.0));
  const double first = std::ceil(low / step - 1e-9);
  std::vector<Tick> ticks;
  for (int i = 0; i < most && (first + i) * step <= high + step * 1e-9; ++i) {
    const double value = (first + i) * step;
    ticks.push_back({value, label ? label(value) : tick_label(value, step)});
  }
  return ticks;
}

}  // namespace reckon::report
