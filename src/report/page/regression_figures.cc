#include <algorithm>
#include <cmath>

#include "report/page/parts.h"
#include "report/wording.h"

namespace reckon::report {
namespace {

// Many dots are small and faint, so that their density shows.
Plot& scatter(Plot& plot, const Points& points) {
  return points.size() > 300 ? plot.dots(points, "c0 faint", 2) : plot.dots(points, "c0 light", 2.75);
}

Html predicted_against_actual(const Points& points) {
  const Axis predicted = Axis::around("", points, &Point::x), actual = Axis::around("", points, &Point::y);
  const double low = std::min(predicted.low, actual.low), high = std::max(predicted.high, actual.high);
  Plot plot(Across::kThree, {"Predicted", low, high}, {"Actual", low, high});
  scatter(plot, points).guide({low, low}, {high, high});
  return figure("predicted-actual", html("Predicted against actual"), plot.svg("Predicted against actual"),
                html("Each dot is one of {}. A perfect model would put them all on the dashes.",
                     counted(std::ssize(points), "row")));
}

Html residuals_by_prediction(Points points) {
  for (Point& point : points) point.y -= point.x;
  const Axis predicted = Axis::around("Predicted", points, &Point::x), residual = Axis::around("", points, &Point::y);
  const double reach = std::max(std::abs(residual.low), std::abs(residual.high));
  Plot plot(Across::kThree, predicted, {"Actual − predicted", -reach, reach});
  scatter(plot, points).guide({predicted.low, 0}, {predicted.high, 0});
  return figure("residuals", html("Residuals"), plot.svg("Residuals against predictions"),
                html("An even band is good. A bend is a pattern that the model misses, and a fan is uneven noise."));
}

Html residual_sizes(Histogram histogram) {
  for (double& share : histogram.shares) share *= 100;
  const double top = std::max(1.05 * std::ranges::max(histogram.shares), 1.0);
  return figure("residual-sizes", html("Sizes of the residuals"),
                Plot(Across::kThree, {"Actual − predicted", histogram.low, histogram.high}, {"Percent of rows", 0, top})
                    .bars(histogram, "c0")
                    .guide({0, 0}, {0, top})
                    .svg("Histogram of the residuals"),
                html("A narrow peak on the dashes is good. The outermost bars also hold all that lies beyond them."));
}

}  // namespace

Html show_regression(const Regression& regression) {
  Html shown;
  for (const LabelDimension& dimension : regression.dimensions) {
    if (regression.dimension_count > 1) {
      shown += html(R"(<p class="lead"><b>{}</b> has an RMSE of {} and an R² of {}.</p>)", user_text(dimension.name),
                    rounded(dimension.rmse), rounded(dimension.r2));
    }
    shown += side_by_side(Across::kThree, predicted_against_actual(dimension.actual_by_predicted) +
                                              residuals_by_prediction(dimension.actual_by_predicted) +
                                              residual_sizes(dimension.residuals));
  }
  if (std::ssize(regression.dimensions) == regression.dimension_count) return shown;
  return shown + html(R"(<p class="lead">These are the first of the label’s {}.</p>)",
                      counted(regression.dimension_count, "dimension"));
}

}  // namespace reckon::report
