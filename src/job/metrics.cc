#include "job/metrics.h"

#include "columns/column.h"
#include "models/class_set.h"
#include "reckon/ops/array.h"

namespace reckon::job {
namespace {

Metrics extra_metrics(const ClassifierOptions& options, const Tensor& labels, const Nest& predictions,
                      const Tensor& weights) {
  if (options.n_classes != 2) return {};
  const Tensor ids = ClassSet(2, options.label_vocabulary).ids(reshape(labels, {-1, 1}), /*soft=*/true);
  return {{"auc_exact", metrics::auc_exact(ids, predictions.at("logistic"), {weights})}};
}

Metrics extra_metrics(const RegressorOptions& options, const Tensor& labels, const Nest& predictions,
                      const Tensor& weights) {
  const Tensor actual = reshape(labels, {-1, options.label_dimension}), predicted = predictions.at("predictions");
  return {{"rmse", metrics::root_mean_squared_error(actual, predicted, {weights})},
          {"mae", metrics::mean_absolute_error(actual, predicted, {weights})},
          {"r2", metrics::r2(actual, predicted, {weights})}};
}

}  // namespace

Estimator with_job_metrics(const Estimator& estimator, const Head& head) {
  return add_metrics(estimator, [head](const Nest& features, const Nest& labels, const Nest& predictions) {
    const Tensor weights = example_weights(head, features);
    return std::visit([&](const auto& options) { return extra_metrics(options, labels, predictions, weights); },
                      head.options);
  });
}

Tensor example_weights(const Head& head, const Nest& features) {
  const WeightColumn weight = std::visit([](const auto& options) { return options.weight_column; }, head.options);
  const auto* column = std::get_if<FeatureColumn>(&weight);
  return column != nullptr ? column->column().dense(features) : Tensor();
}

}  // namespace reckon::job
