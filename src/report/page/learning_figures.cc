#include <algorithm>
#include <span>

#include "report/page/parts.h"
#include "report/wording.h"

namespace reckon::report {
namespace {

constexpr size_t kMostDotted = 40;

// Each point becomes the mean of those around it. The window shrinks towards the start, where the loss falls fast.
Points smoothed(const Points& points) {
  Points smooth = points;
  for (size_t i = 0; i < points.size(); ++i) {
    const size_t reach = std::min(points.size() / 16, i / 2), end = std::min(i + reach + 1, points.size());
    double sum = 0;
    for (size_t k = i - reach; k < end; ++k) sum += points[k].y;
    smooth[i].y = sum / static_cast<double>(end - (i - reach));
  }
  return smooth;
}

// The first losses may be a hundred times the rest, which would then be a flat line.
std::span<const Point> after_the_plunge(const Points& points) {
  return std::span(points).subspan(points.size() < 6 ? 0 : 1 + points.size() / 50);
}

Axis step_axis(const Learning& learning) {
  double last = 1;
  for (const Points* points : {&learning.training_loss, &learning.evaluations}) {
    if (!points->empty()) last = std::max(last, points->back().x);
  }
  return {"Step", 0, last, /*is_whole=*/true};
}

void draw_series(Plot& plot, const Points& points, std::string_view style) {
  plot.line(points, style);
  if (points.size() <= kMostDotted) plot.dots(points, style, 2.5);
}

Html loss_figure(const Learning& learning) {
  Points in_view = learning.evaluation_loss;
  std::ranges::copy(after_the_plunge(learning.training_loss), std::back_inserter(in_view));
  Plot plot(Across::kTwo, step_axis(learning), Axis::around("Loss", in_view, &Point::y));
  plot.line(learning.training_loss, "quiet thin");
  draw_series(plot, smoothed(learning.training_loss), "quiet");
  draw_series(plot, learning.evaluation_loss, "c0");
  const bool has_both = !learning.evaluation_loss.empty();
  const Html keys =
      legend_key("quiet", html("Training batches")) + (has_both ? legend_key("c0", html("Evaluation")) : Html());
  return figure(
      "loss", html("Loss"), plot.svg("Loss by step") + legend(keys),
      html("It should fall and level off.{}",
           has_both ? " If evaluation turns upward while training still falls, the model is overfitting." : ""));
}

Html metric_figure(const Learning& learning) {
  const std::string title = metric_title(learning.metric);
  Axis values = Axis::around(title, learning.evaluations, &Point::y);
  // The best is the highest or the lowest, so the words go beyond it, where the line never comes.
  const Point best = *learning.best;
  const bool is_highest = best.y > (values.low + values.high) / 2, is_alone = learning.evaluations.size() == 1;
  const double room = (values.high - values.low) / 7;
  values.low = std::min(values.low, is_highest ? best.y : best.y - room * 1.5);
  values.high = std::max(values.high, is_highest ? best.y + room : best.y);
  Plot plot(Across::kTwo, step_axis(learning), values);
  draw_series(plot, learning.evaluations, "c0");
  plot.mark(best, fmt::format("{} at step {}", rounded(best.y, 4), with_decimals(best.x, 0)), is_highest);
  return figure("evaluations", html("Evaluations{}", learning.is_of_held_rows ? " on the rows held back" : ""),
                plot.svg(title + " by step"),
                is_alone ? html("The model was evaluated once. For a curve, set <code>eval.every_steps</code>.")
                         : html("The ring marks the best evaluation. If that is the last, more training may help."));
}

}  // namespace

Html show_learning(const Learning& learning) {
  return side_by_side(Across::kTwo, (learning.training_loss.empty() ? Html() : loss_figure(learning)) +
                                        (learning.best ? metric_figure(learning) : Html()));
}

}  // namespace reckon::report
