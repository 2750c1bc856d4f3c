#include "report/page/plot.h"

#include <algorithm>
#include <cmath>

namespace reckon::report {
namespace {

constexpr double kDigitWidth = 6.2;
constexpr double kAbove = 10;
constexpr double kBelow = 38;
constexpr double kBeside = 10;
constexpr double kOverhang = 5;  // Lets a mark on an axis be seen whole.

Point chart_size(Across across) {
  if (across == Across::kOne) return {1100, 330};
  if (across == Across::kTwo) return {540, 240};
  return across == Across::kThree ? Point{345, 270} : Point{250, 236};
}

double widest_label(const std::vector<Tick>& ticks) {
  size_t longest = 0;
  for (const Tick& tick : ticks) longest = std::max(longest, tick.label.size());
  return kDigitWidth * static_cast<double>(longest);
}

bool is_drawable(const Point& point) { return std::isfinite(point.x) && std::isfinite(point.y); }

}  // namespace

Plot::Plot(Across across, Axis x, Axis y)
    : x_(std::move(x)),
      y_(std::move(y)),
      y_ticks_(y_.ticks(7)),
      size_(chart_size(across)),
      left_(24 + widest_label(y_ticks_)),
      frame_{size_.x - left_ - kBeside, size_.y - kAbove - kBelow} {}

Point Plot::place(Point point) const {
  const auto share = [](double value, const Axis& axis) {
    return std::clamp((value - axis.low) / (axis.high - axis.low), -100.0, 100.0);
  };
  return {share(point.x, x_) * frame_.x, (1 - share(point.y, y_)) * frame_.y};
}

Html Plot::path(const Points& points) const {
  Html steps;
  for (const Point& point : points) {
    if (is_drawable(point)) steps += html("{}{:.1f} {:.1f}", steps.empty() ? "M" : " ", place(point).x, place(point).y);
  }
  return steps;
}

Plot& Plot::line(const Points& points, std::string_view style) {
  marks_ += html(R"(<path class="line {}" d="{}"/>)", style, path(points));
  return *this;
}

Plot& Plot::broken_line(const Points& points, std::string_view style) {
  Html pieces;
  for (auto begin = std::ranges::find_if(points, is_drawable); begin != points.end();) {
    const auto end = std::find_if_not(begin, points.end(), is_drawable);
    pieces += path({begin, end}) + html("h0");  // So that a lone point shows.
    begin = std::find_if(end, points.end(), is_drawable);
  }
  marks_ += html(R"(<path class="line {}" d="{}"/>)", style, pieces);
  return *this;
}

Plot& Plot::band(Points lower, const Points& upper, std::string_view style) {
  if (lower.size() == 1) return line({lower.front(), upper.front()}, style);
  lower.insert(lower.end(), upper.rbegin(), upper.rend());
  marks_ += html(R"(<path class="band {}" d="{}Z"/>)", style, path(lower));
  return *this;
}

Plot& Plot::area(const Points& points, std::string_view style) {
  if (points.empty()) return *this;
  Points outline = points;
  outline.insert(outline.end(), {{points.back().x, y_.low}, {points.front().x, y_.low}});
  marks_ += html(R"(<path class="area {}" d="{}Z"/>)", style, path(outline));
  return *this;
}

Plot& Plot::dots(const Points& points, std::string_view style, double radius) {
  Html circles;
  for (const Point& point : points) {
    if (!is_drawable(point)) continue;
    circles += html(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"/>)", place(point).x, place(point).y, radius);
  }
  marks_ += html(R"(<g class="dots {}">{}</g>)", style, circles);
  return *this;
}

Plot& Plot::bars(const Histogram& histogram, std::string_view style) {
  const double width = (histogram.high - histogram.low) / static_cast<double>(histogram.shares.size());
  Html outlines;
  double low = histogram.low;
  for (const double share : histogram.shares) {
    const double left = low + width / 16, right = low + width - width / 16;
    outlines += path({{left, 0}, {left, share}, {right, share}, {right, 0}});
    low += width;
  }
  marks_ += html(R"(<path class="bars {}" d="{}"/>)", style, outlines);
  return *this;
}

Plot& Plot::mark(Point point, std::string_view words, bool are_words_above) {
  if (!is_drawable(point)) return *this;
  const auto [x, y] = place(point);
  const bool is_right = x > frame_.x / 2, is_under = !are_words_above && y < frame_.y - 20;
  notes_ += html(R"(<circle class="ring" cx="{:.1f}" cy="{:.1f}" r="4.5"/>)"
                 R"(<text class="note" x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)",
                 x, y, x + (is_right ? -7 : 7), y + (is_under ? 17 : -10), is_right ? "end" : "start", words);
  return *this;
}

Html Plot::axes() const {
  Html axes;
  for (const Tick& tick : y_ticks_) {
    const double y = place({x_.low, tick.value}).y;
    axes += html(R"(<path class="grid" d="M0 {0:.1f}H{1:.1f}"/><text x="-6" y="{2:.1f}" text-anchor="end">{3}</text>)",
                 y, frame_.x, y + 3.5, tick.label);
  }
  const int most = std::clamp(static_cast<int>(frame_.x / (widest_label(x_.ticks(8)) + 14)), 3, 8);
  for (const Tick& tick : x_.ticks(most)) {
    axes += html(R"(<path class="axis" d="M{0:.1f} {1}v4"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)",
                 place({tick.value, y_.low}).x, frame_.y, frame_.y + 16, tick.label);
  }
  axes += html(R"(<path class="axis" d="M0 {}H{:.1f}"/>)", frame_.y, frame_.x);
  axes += html(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", frame_.x / 2, frame_.y + 33, x_.title);
  return axes + html(R"svg(<text transform="rotate(-90)" x="{:.1f}" y="{:.1f}" text-anchor="middle">{}</text>)svg",
                     -frame_.y / 2, 10 - left_, y_.title);
}

// An inner svg element cuts off what lies outside it.
Html Plot::svg(std::string_view description) const {
  const Html window =
      html(R"(<svg x="{0}" y="{0}" width="{1:.1f}" height="{2}" viewBox="{0} {0} {1:.1f} {2}">{3}</svg>)", -kOverhang,
           frame_.x + 2 * kOverhang, frame_.y + 2 * kOverhang, marks_);
  return html(R"(<svg class="plot" role="img" aria-label="{}" viewBox="{:.1f} {} {} {}">{}{}{}</svg>)", description,
              -left_, -kAbove, size_.x, size_.y, axes(), window, notes_);
}

}  // namespace reckon::report
