#pragma once

#include <string_view>
#include <vector>

#include "report/page/axis.h"
#include "report/page/html.h"

namespace reckon::report {

/// How many charts stand side by side on a wide page. A chart is drawn at that size, so all have one size of type.
enum class Across { kOne = 1, kTwo = 2, kThree = 3, kFour = 4 };

/// A chart in SVG. Marks are drawn in order and cut off at the axes, and points that are not finite are left out.
/// A `style` is a list of the style sheet's classes.
class Plot {
 public:
  Plot(Across across, Axis x, Axis y);

  Plot& line(const Points& points, std::string_view style);
  /// The same, with a gap at each point that is not finite.
  Plot& broken_line(const Points& points, std::string_view style);
  /// Shades what lies between two lines.
  Plot& band(Points lower, const Points& upper, std::string_view style);
  /// Shades what lies under the line.
  Plot& area(const Points& points, std::string_view style);
  Plot& dots(const Points& points, std::string_view style, double radius);
  Plot& bars(const Histogram& histogram, std::string_view style);
  /// A dashed line to compare with.
  Plot& guide(Point from, Point to) { return line({from, to}, "guide"); }
  /// A ring, with a few words under it or above it.
  Plot& mark(Point point, std::string_view words, bool are_words_above = false);

  /// `description` is for those who cannot see it.
  [[nodiscard]] Html svg(std::string_view description) const;

 private:
  /// Within the frame, from its top left corner.
  [[nodiscard]] Point place(Point point) const;
  [[nodiscard]] Html path(const Points& points) const;
  [[nodiscard]] Html axes() const;

  Axis x_;
  Axis y_;
  std::vector<Tick> y_ticks_;
  Point size_;
  double left_;
  Point frame_;
  Html marks_;
  Html notes_;
};

}  // namespace reckon::report
