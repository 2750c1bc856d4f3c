#include "reckon/nn/metrics.h"

#include "autodiff/meeting_scope.h"
#include "base/function_ref.h"
#include "base/messages.h"
#include "nn/alignment.h"
#include "ops/curves.h"
#include "reckon/nn/metric_parts.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon::metrics {
namespace {

Tensor as_float(const Tensor& x) { return cast(x, DType::kFloat32); }

Tensor total(const Tensor& x) { return cast(reduce_sum(x), DType::kFloat64); }

// `value_from` of the running sums of `amounts`, which are float64.
Metric accumulate(std::string_view name, const Tensors& amounts, FunctionRef<Tensor(const Tensors&)> value_from) {
  if (executing_eagerly()) {
    const Tensor value = as_float(value_from(amounts));
    return {value, value};
  }
  const VariableScope scope(VariableScope::name_or_unique("", name));
  Variables sums;
  Tensors updates;
  MeetingScope* meeting = MeetingScope::current();
  for (const Tensor& amount : meeting ? meeting->summed(amounts) : amounts) {
    {
      const auto independent = ControlDependencies::none();
      sums.emplace_back(zeros(amount.shape(), DType::kFloat64), VariableOptions{"total", VariableRole::kLocal});
    }
    updates.push_back(sums.back().assign_add(amount));
  }
  const auto current = [&] { return as_float(value_from({sums.begin(), sums.end()})); };
  const Tensor value = current();
  const ControlDependencies after(updates);
  return {value, current()};
}

// One number for a batch, such as its loss, counts once however many replicas share that batch.
Tensor of_whole_batch(const Tensor& values) {
  MeetingScope* meeting = MeetingScope::current();
  return meeting && values.shape().rank() == 0 ? meeting->met(values) : values;
}

Metric weighted_mean(std::string_view name, const Tensor& own_values, const Tensor& weights) {
  const Tensor values = of_whole_batch(own_values);
  const Tensor aligned = align_example_weights(weights, values);
  return accumulate(name, {total(values * aligned), total(aligned)},
                    [](const Tensors& sums) { return divide_no_nan(sums[0], sums[1]); });
}

Metric weighted_sum(std::string_view name, const Tensor& own_values, const Tensor& weights) {
  const Tensor values = of_whole_batch(own_values);
  return accumulate(name, {total(values * align_example_weights(weights, values))},
                    [](const Tensors& sums) { return sums[0]; });
}

Tensor errors(const Tensor& labels, const Tensor& predictions) {
  return as_float(predictions) - as_float(align_labels(labels, predictions));
}

Tensor is_positive(const Tensor& labels, const Tensor& predictions) {
  return as_float(cast(align_labels(labels, predictions), DType::kBool));
}

Tensor is_called(const Tensor& predictions, const ThresholdOptions& options) {
  return as_float(greater(as_float(predictions), options.threshold));
}

Metric count_outcome(std::string_view name, bool positive, bool called, const Tensor& labels, const Tensor& predictions,
                     const ThresholdOptions& options) {
  const Tensor truth = is_positive(labels, predictions), call = is_called(predictions, options);
  return weighted_sum(name, (positive ? truth : 1 - truth) * (called ? call : 1 - call), options.weights);
}

}  // namespace

Metric mean(const Tensor& values, const MetricOptions& options) {
  return weighted_mean("mean", as_float(values), options.weights);
}

Metric sum(const Tensor& values, const MetricOptions& options) {
  return weighted_sum("sum", as_float(values), options.weights);
}

Metric accuracy(const Tensor& labels, const Tensor& predictions, const MetricOptions& options) {
  const DType dtype = labels.dtype() == predictions.dtype() ? labels.dtype() : DType::kFloat64;
  const Tensor hits = equal(cast(align_labels(labels, predictions), dtype), cast(predictions, dtype));
  return weighted_mean("accuracy", as_float(hits), options.weights);
}

Metric top_k_accuracy(const Tensor& labels, const Tensor& predictions, int64_t k, const MetricOptions& options) {
  return weighted_mean("top_k_accuracy", as_float(in_top_k(reshape(labels, {-1}), predictions, k)), options.weights);
}

Metric mean_absolute_error(const Tensor& labels, const Tensor& predictions, const MetricOptions& options) {
  return weighted_mean("mean_absolute_error", abs(errors(labels, predictions)), options.weights);
}

Metric mean_squared_error(const Tensor& labels, const Tensor& predictions, const MetricOptions& options) {
  return weighted_mean("mean_squared_error", square(errors(labels, predictions)), options.weights);
}

Metric root_mean_squared_error(const Tensor& labels, const Tensor& predictions, const MetricOptions& options) {
  const Metric squared = mean_squared_error(labels, predictions, options);
  return {sqrt(squared.value), sqrt(squared.update_op)};
}

Metric precision(const Tensor& labels, const Tensor& predictions, const ThresholdOptions& options) {
  const Tensor called = is_called(predictions, options);
  return weighted_mean("precision", is_positive(labels, predictions),
                       called * align_example_weights(options.weights, called));
}

Metric recall(const Tensor& labels, const Tensor& predictions, const ThresholdOptions& options) {
  const Tensor positive = is_positive(labels, predictions);
  return weighted_mean("recall", is_called(predictions, options),
                       positive * align_example_weights(options.weights, positive));
}

Metric true_positives(const Tensor& labels, const Tensor& predictions, const ThresholdOptions& options) {
  return count_outcome("true_positives", /*positive=*/true, /*called=*/true, labels, predictions, options);
}

Metric false_positives(const Tensor& labels, const Tensor& predictions, const ThresholdOptions& options) {
  return count_outcome("false_positives", /*positive=*/false, /*called=*/true, labels, predictions, options);
}

Metric true_negatives(const Tensor& labels, const Tensor& predictions, const ThresholdOptions& options) {
  return count_outcome("true_negatives", /*positive=*/false, /*called=*/false, labels, predictions, options);
}

Metric false_negatives(const Tensor& labels, const Tensor& predictions, const ThresholdOptions& options) {
  return count_outcome("false_negatives", /*positive=*/true, /*called=*/false, labels, predictions, options);
}

Metric auc(const Tensor& labels, const Tensor& predictions, const AucOptions& options) {
  if (options.num_thresholds < 2) fail("auc needs at least 2 thresholds, not {}.", options.num_thresholds);
  std::vector<double> thresholds;
  for (int64_t i = 1; i < options.num_thresholds - 1; ++i) {
    thresholds.push_back(static_cast<double>(i) / static_cast<double>(options.num_thresholds - 1));
  }
  return accumulate("auc", {auc_counts(labels, predictions, options.weights, thresholds)}, [&](const Tensors& sums) {
    return auc_from_counts(sums[0], options.curve, options.summation_method);
  });
}

Metric from_sums(std::string_view name, const Tensors& amounts,
                 const std::function<Tensor(const Tensors&)>& value_from) {
  Tensors wide;
  for (const Tensor& amount : amounts) wide.push_back(cast(amount, DType::kFloat64));
  return accumulate(name, wide, value_from);
}

Tensor labels_like(const Tensor& labels, const Tensor& outputs) { return align_labels(labels, outputs); }

Tensor weights_like(const Tensor& weights, const Tensor& values) { return align_example_weights(weights, values); }

Tensor auc_counts(const Tensor& labels, const Tensor& predictions, const Tensor& weights,
                  const std::vector<double>& thresholds) {
  const Tensor scores = as_float(predictions);
  return threshold_counts(is_positive(labels, scores), scores, align_example_weights(weights, scores), thresholds);
}

Tensor auc_from_counts(const Tensor& counts, Curve curve, SummationMethod summation_method) {
  if (counts.shape().rank() != 2 || counts.shape()[0] != 2 || counts.shape()[1] < 1) {
    fail("auc_from_counts needs the result of auc_counts, not a tensor of shape {}.", counts.shape());
  }
  return area_under_curve(cast(counts, DType::kFloat64), curve == Curve::kPrecisionRecall,
                          summation_method == SummationMethod::kTrapezoidal);
}

}  // namespace reckon::metrics
