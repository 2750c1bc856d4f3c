#include "report/page/forecast_page.h"

#include <algorithm>
#include <cmath>

#include "report/page/parts.h"
#include "report/wording.h"

namespace reckon::report {
namespace {

using forecast::FieldForecast;
using forecast::Outlook;

// The past that is drawn: so many horizons, within the other two.
constexpr int64_t kHorizonsDrawn = 8, kFewestDrawn = 500, kMostDrawn = 5000;
constexpr int kImageWidth = 1100, kImageRow = 370;

// An image has no page around it, and some of its viewers know no variables.
constexpr std::string_view kImageStyle = R"(
svg { font: 11px sans-serif; fill: none }
text { fill: #5d6676 } .title { fill: #171c26; font-size: 14px; font-weight: 600 }
.grid { stroke: #edeff3 } .axis { stroke: #a4abb8 } .line { stroke-width: 1.5; stroke-linejoin: round; stroke-linecap: round }
.line.ink { stroke: #171c26 } .line.c0 { stroke: #2b63d9 } .line.c1 { stroke: #e8772e } .line.quiet { stroke: #a4abb8 }
.band { opacity: .2 } .band.c0, .dots.c0 { fill: #2b63d9 } .band.c1 { fill: #e8772e }
)";

class ForecastChart {
 public:
  ForecastChart(const Outlook& outlook, const FieldForecast& field) : outlook_(outlook), field_(field) {
    const int64_t drawn = std::clamp(kHorizonsDrawn * outlook.horizon, kFewestDrawn, kMostDrawn);
    first_ = std::max<int64_t>(outlook.steps - drawn, 0);
    // Ticks at whole days or years read best.
    for (const double season : outlook.timeline.seasons()) {
      const auto span = static_cast<double>(outlook.steps + outlook.horizon - first_);
      if (season == std::round(season) && 3 * season < span) unit_ = std::max(unit_, season);
    }
  }

  [[nodiscard]] Html svg() const {
    const int64_t end = outlook_.steps;
    const forecast::Band& future = field_.forecast;
    Points extent = points(field_.values, 0);
    const auto include = [&](const forecast::Band& band, int64_t start) {
      for (const auto* edge : {&band.lower, &band.upper}) {
        std::ranges::copy(points(*edge, start), std::back_inserter(extent));
      }
    };
    include(future, end);
    const int64_t split = field_.backtest ? end - std::ssize(field_.backtest->naive) : end;
    if (field_.backtest) include(field_.backtest->forecast, split);

    Plot plot(Across::kOne, time_axis(), Axis::around("", extent, &Point::y));
    plot.band(points(future.lower, end), points(future.upper, end), "c0");
    if (const auto& test = field_.backtest) {
      plot.band(points(test->forecast.lower, split), points(test->forecast.upper, split), "c1");
      plot.line(points(test->naive, split), "quiet fine");
    }
    plot.broken_line(points(field_.values, 0), "ink fine");
    if (field_.backtest) plot.line(points(field_.backtest->forecast.mean, split), "c1");
    plot.line(points(future.mean, end), "c0");
    if (outlook_.horizon == 1) plot.dots(points(future.mean, end), "c0", 3);
    return plot.svg("The series, its backtest and its forecast");
  }

 private:
  [[nodiscard]] double place(int64_t index) const { return static_cast<double>(outlook_.first_step + index) / unit_; }

  [[nodiscard]] Points points(const forecast::Vector& values, int64_t start) const {
    Points points;
    for (int64_t i = std::max<int64_t>(first_ - start, 0); i < std::ssize(values); ++i) {
      points.push_back({place(start + i), values[i]});
    }
    return points;
  }

  [[nodiscard]] Axis time_axis() const {
    const auto label = [timeline = outlook_.timeline, unit = unit_](double x) {
      const std::string text = timeline.label(std::llround(x * unit));
      return text.ends_with("T00:00:00") ? text.substr(0, text.find('T')) : text;
    };
    return {outlook_.time, place(first_), place(outlook_.steps + outlook_.horizon), /*is_whole=*/true, label};
  }

  const Outlook& outlook_;
  const FieldForecast& field_;
  int64_t first_ = 0;
  double unit_ = 1;  // The steps in 1 of the axis.
};

Html backtest_scores(const forecast::Backtest& test, double interval) {
  const auto tile = [](std::string_view title, const std::string& value, std::string_view beside,
                       const std::string& other) {
    return html(R"(<div><dt>{}</dt><dd class="value">{}</dd><dd>{} <b>{}</b></dd></div>)", title, value, beside, other);
  };
  const std::string_view naive = test.season > 1 ? "seasonal naive" : "naive";
  return html(
      "<dl class=\"scores\">{}{}{}</dl>\n",
      tile("Mean absolute error", rounded(test.misses.mean_absolute), naive, rounded(test.naive_misses.mean_absolute)),
      tile("Root mean squared error", rounded(test.misses.root_mean_squared), naive,
           rounded(test.naive_misses.root_mean_squared)),
      tile("Within the interval", percent(test.coverage), "aim", percent(interval)));
}

Html field_section(const Outlook& outlook, const FieldForecast& field) {
  Html keys = legend_key("ink", html("Observed")) + legend_key("c0", html("Forecast")), scores;
  Html caption = html("The bands should hold {} of the values.", percent(outlook.interval));
  if (const auto& test = field.backtest) {
    keys += legend_key("c1", html("Backtest")) +
            legend_key("quiet", test->season > 1 ? html("Seasonal naive, {} steps", test->season) : html("Naive"));
    scores = backtest_scores(*test, outlook.interval);
    caption += html(
        " The scores are those of the backtest: the last {}, forecast up to {} at a time by models that were "
        "chosen and fitted without them.",
        counted(std::ssize(test->naive), "step"), outlook.horizon);
  }
  return html("<section><h2>{}</h2>\n{}{}</section>\n", user_text(field.name), scores,
              figure("forecast", html("Leading model: {}", field.model),
                     ForecastChart(outlook, field).svg() + legend(keys), caption));
}

}  // namespace

std::string render_forecast_page(const Outlook& outlook) {
  Html body = html(
      "<section id=\"summary\"><h1>Forecast to {}</h1>\n<p class=\"lead\">{} of {}, after {} from {} to "
      "{}.</p></section>\n",
      outlook.label(outlook.steps + outlook.horizon - 1), counted(outlook.horizon, "step"), outlook.timeline.spacing(),
      counted(outlook.steps, "step"), outlook.label(0), outlook.label(outlook.steps - 1));
  for (const FieldForecast& field : outlook.fields) body += field_section(outlook, field);
  return document(html("Forecast"), {}, {}, body);
}

std::string render_forecast_image(const Outlook& outlook) {
  Html charts;
  int top = 0;
  for (const FieldForecast& field : outlook.fields) {
    charts += html(R"svg(<g transform="translate(10 {0})"><text class="title" y="24">{1}</text>)svg"
                   R"(<text x="{2}" y="24" text-anchor="end">Blue: forecast{3}. Bands: {4} intervals.</text>)"
                   R"(<svg y="34" width="{2}" height="{5}">{6}</svg></g>)",
                   std::exchange(top, top + kImageRow), Html::text(field.name, 60), kImageWidth,
                   field.backtest ? ". Orange: backtest. Grey: seasonal naive" : "", percent(outlook.interval),
                   kImageRow - 40, ForecastChart(outlook, field).svg());
  }
  return html(
             R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}"><style>{2}</style>)"
             R"(<rect width="100%" height="100%" fill="#fff"/>{3}</svg>{4})",
             kImageWidth + 20, top, Html::constant<kImageStyle>(), charts, "\n")
      .markup();
}

}  // namespace reckon::report
