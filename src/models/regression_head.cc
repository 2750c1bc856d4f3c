#include <limits>
#include <numbers>

#include "base/messages.h"
#include "nn/alignment.h"
#include "ops/ids.h"
#include "reckon/models/head.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"
#include "reckon/saved_model/signature.h"

namespace reckon {
namespace {

int64_t checked_dimension(int64_t label_dimension) {
  if (label_dimension < 1) fail("label_dimension is {}; it must be at least 1.", label_dimension);
  return label_dimension;
}

HeadLossFn poisson_loss(bool compute_full_loss) {
  return [=](const Tensor& labels, const Tensor& logits) {
    const Tensor counts = check_range(align_labels(labels, logits), {0, std::numeric_limits<double>::max()},
                                      "The label", "is not a count, which a PoissonRegressionHead needs.");
    Tensor loss = exp(logits) - logits * counts;
    if (!compute_full_loss) return loss;
    const Tensor n = maximum(counts, 1);
    const Tensor stirling = n * log(n) - n + 0.5 * log(2 * std::numbers::pi * n);
    return loss + where(greater(counts, 1), stirling, 0);
  };
}

Tensor logistic_loss(const Tensor& labels, const Tensor& logits) {
  return sigmoid_cross_entropy_with_logits(
      check_range(labels, {0, 1}, "The label", "is outside [0, 1], which a LogisticRegressionHead needs."), logits);
}

}  // namespace

RegressionHead::RegressionHead(const RegressionHeadOptions& options)
    : WeightedHead(checked_dimension(options.label_dimension),
                   {options.weight_column, options.loss_reduction, options.loss_fn, options.name}),
      inverse_link_fn_(options.inverse_link_fn) {}

Nest RegressionHead::predictions(const Nest& logits) const {
  const Tensor outputs = checked_logits(logits);
  if (!inverse_link_fn_) return {{"predictions", outputs}};
  return {{"predictions", inverse_link_fn_(outputs)}, {"logits", outputs}};
}

ExportOutputs RegressionHead::export_outputs(const Nest& predictions) const {
  const RegressionOutput value{predictions.at("predictions")};
  return {{kDefaultSignatureKey, value}, {"regression", value}, {"predict", PredictOutput{predictions}}};
}

Tensor RegressionHead::example_losses(const Tensor& labels, const Tensor& logits) const {
  return square(logits - align_labels(labels, logits));
}

Head::Metrics RegressionHead::example_metrics(const Examples& examples) const {
  const auto& [labels, logits, weights] = examples;
  return {{"label/mean", metrics::mean(labels, {.weights = weights})},
          {"prediction/mean", metrics::mean(predictions(logits).at("predictions"), {.weights = weights})}};
}

PoissonRegressionHead::PoissonRegressionHead(const PoissonRegressionHeadOptions& options)
    : RegressionHead({options.label_dimension, options.weight_column, options.loss_reduction,
                      poisson_loss(options.compute_full_loss), [](const Tensor& logits) { return exp(logits); },
                      options.name}) {}

LogisticRegressionHead::LogisticRegressionHead(const LogisticRegressionHeadOptions& options)
    : RegressionHead({1, options.weight_column, options.loss_reduction, logistic_loss, sigmoid, options.name}) {}

}  // namespace reckon
