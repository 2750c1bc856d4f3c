#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "base/messages.h"
#include "nn/alignment.h"
#include "ops/ids.h"
#include "reckon/models/head.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"
#include "reckon/saved_model/signature.h"

namespace reckon {
namespace {

int64_t checked_dimension(int64_t label_dimension) {
  if (label_dimension < 1) fail("label_dimension is {}; it must be at least 1.", label_dimension);
  return label_dimension;
}

Tensor squared_errors(const Tensor& labels, const Tensor& logits) {
  return square(logits - align_labels(labels, logits));
}

// Between the label's units and those that the logits learn.
class LabelScale {
 public:
  static std::optional<LabelScale> of(const RegressionHeadOptions& options) {
    if (options.label_mean.empty() && options.label_stddev.empty()) return std::nullopt;
    return LabelScale(options);
  }

  [[nodiscard]] Tensor scaled(const Tensor& labels) const { return (labels - constant(mean_)) / constant(stddev_); }
  [[nodiscard]] Tensor restored(const Tensor& logits) const { return logits * constant(stddev_) + constant(mean_); }

 private:
  explicit LabelScale(const RegressionHeadOptions& options)
      : mean_(options.label_mean.begin(), options.label_mean.end()),
        stddev_(options.label_stddev.begin(), options.label_stddev.end()) {
    for (const int64_t size : {std::ssize(mean_), std::ssize(stddev_)}) {
      if (size == 1 || size == options.label_dimension) continue;
      fail(
          "label_mean has {} numbers and label_stddev {}. Give each one number, or one for each dimension of the "
          "label, {}.",
          mean_.size(), stddev_.size(), options.label_dimension);
    }
    if (!std::ranges::all_of(mean_, [](float x) { return std::isfinite(x); }) ||
        !std::ranges::all_of(stddev_, [](float x) { return x > 0 && std::isfinite(x); })) {
      fail("label_mean and label_stddev must be finite, and label_stddev above 0.");
    }
    if (options.inverse_link_fn) fail("A head cannot have both an inverse_link_fn and a label_mean. Keep one.");
  }

  std::vector<float> mean_;
  std::vector<float> stddev_;
};

HeadLossFn regression_loss(const RegressionHeadOptions& options) {
  const std::optional<LabelScale> scale = LabelScale::of(options);
  if (!scale) return options.loss_fn;
  return [scale, loss_fn = options.loss_fn ? options.loss_fn : squared_errors](const Tensor& labels,
                                                                               const Tensor& logits) {
    // The first term gives the value. The second is 0, and gives the gradient.
    const Tensor learned = loss_fn(scale->scaled(labels), logits);
    return stop_gradient(loss_fn(labels, scale->restored(logits))) + (learned - stop_gradient(learned));
  };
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
                   {options.weight_column, options.loss_reduction, regression_loss(options), options.name}),
      inverse_link_fn_(options.inverse_link_fn) {
  if (const std::optional<LabelScale> scale = LabelScale::of(options)) {
    to_label_units_ = std::bind_front(&LabelScale::restored, *scale);
  }
}

Nest RegressionHead::predictions(const Nest& logits) const {
  const Tensor outputs = checked_logits(logits);
  if (!inverse_link_fn_) return {{"predictions", to_label_units_ ? to_label_units_(outputs) : outputs}};
  return {{"predictions", inverse_link_fn_(outputs)}, {"logits", outputs}};
}

ExportOutputs RegressionHead::export_outputs(const Nest& predictions) const {
  const RegressionOutput value{predictions.at("predictions")};
  return {{kDefaultSignatureKey, value}, {"regression", value}, {"predict", PredictOutput{predictions}}};
}

Tensor RegressionHead::example_losses(const Tensor& labels, const Tensor& logits) const {
  return squared_errors(labels, logits);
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
