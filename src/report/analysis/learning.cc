#include "report/analysis/learning.h"

#include <algorithm>
#include <cmath>

#include "estimator/history.h"

namespace reckon::report {
namespace {

constexpr size_t kMostStepsShown = 400;

Points series_of(const History& history, const std::string& tag) {
  Points series;
  for (const auto& [step, values] : history) {
    const auto value = values.find(tag);
    if (value != values.end() && std::isfinite(value->second)) {
      series.push_back({static_cast<double>(step), value->second});
    }
  }
  return series;
}

Points condensed(const Points& series) {
  const size_t count = std::min(series.size(), kMostStepsShown);
  Points means(count);
  for (size_t i = 0; i < count; ++i) {
    const size_t start = i * series.size() / count, end = (i + 1) * series.size() / count;
    for (size_t k = start; k < end; ++k) {
      means[i].x += series[k].x / static_cast<double>(end - start);
      means[i].y += series[k].y / static_cast<double>(end - start);
    }
  }
  return means;
}

struct Watched {
  std::string metric;
  std::optional<Goal> goal;
};

// A folder that TensorFlow wrote has only its metrics.
Watched watched_metric(const job::Job& job, const History& evaluations) {
  if (const auto& best = job.eval.keep_best) return {best->metric, best->goal};
  if (const auto& stopping = job.train.early_stopping) return {stopping->metric, stopping->options.goal};
  for (const char* metric : {"auc_exact", "auc", "accuracy", "rmse"}) {
    if (!series_of(evaluations, metric).empty()) return {metric};
  }
  return {"average_loss"};
}

}  // namespace

Learning read_learning(const Subject& subject) {
  const History evaluations = read_history(subject.estimator.eval_dir());
  const auto [metric, goal] = watched_metric(subject.job, evaluations);
  const Points watched = series_of(evaluations, metric);
  Learning learning{.training_loss = condensed(series_of(read_history(subject.estimator.model_dir()), "loss")),
                    .metric = metric,
                    .evaluations = condensed(watched),
                    .is_of_held_rows = subject.job.data.holdout.fraction > 0};
  // A loss that is summed grows with the batch, and evaluation has batches of its own size.
  const auto reduction = [](const auto& options) { return options.loss_reduction; };
  if (std::visit(reduction, subject.job.model.head.options) != Reduction::kSum) {
    learning.evaluation_loss = condensed(series_of(evaluations, "loss"));
  }
  for (const Point& point : watched) {
    if (!learning.best || is_better(point.y, learning.best->y, goal_of(metric, goal))) learning.best = point;
  }
  return learning;
}

std::map<std::string, double> recorded_metrics(const Subject& subject, int64_t global_step) {
  for (const char* name : {"final", ""}) {
    const History history = read_history(subject.estimator.eval_dir(name));
    if (const auto found = history.find(global_step); found != history.end()) {
      return {found->second.begin(), found->second.end()};
    }
  }
  return {};
}

}  // namespace reckon::report
