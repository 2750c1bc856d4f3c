#pragma once

#include <functional>
#include <string>
#include <vector>

#include "report/findings.h"

namespace reckon::report {

struct Tick {
  double value;
  std::string label;
};

struct Axis {
  std::string title;
  double low = 0;
  double high = 1;
  bool is_whole = false;                     ///< Its ticks are, as for steps.
  std::function<std::string(double)> label;  ///< Of a tick. Unset: its number.

  /// Covers that coordinate of all the finite `points`, with a margin.
  static Axis around(std::string title, const Points& points, double Point::* coordinate);

  /// At round numbers: at most `most` of them, with just the digits that tell them apart.
  [[nodiscard]] std::vector<Tick> ticks(int most) const;
};

}  // namespace reckon::report
