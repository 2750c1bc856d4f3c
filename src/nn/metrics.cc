#include "reckon/nn/metrics.h"

#include "base/messages.h"
#include "nn/alignment.h"
#include "ops/curves.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/array.h"
#include "reckon/ops/control.h"
#include "reckon/ops/math.h"

namespace reckon::metrics {
namespace {

Tensor as_float(const Tensor& x) { return cast(x, DType::kFloat32); }

Variable make_total(std::string_view name, const Shape& shape = {}) {
  const auto independent = ControlDependencies::none();
  return Variable(zeros(shape, DType::kFloat64), {std::string(name), VariableRole::kLocal});
}

// Σ values·weights / Σ weights, for float32 tensors of one shape.
Metric weighted_mean(std::string_view name, const Tensor& values, const Tensor& weights) {
  const VariableScope scope(VariableScope::name_or_unique("", name));
  const Variable total = make_total("total"), count = make_total("count");
  const auto sum = [](const Tensor& x) { return cast(reduce_sum(x), DType::kFloat64); };
  return {as_float(divide_no_nan(total, count)),
          group({total.assign_add(sum(values * weights)), count.assign_add(sum(weights))})};
}

Tensor is_positive(const Tensor& labels, const Tensor& predictions) {
  return as_float(cast(align_labels(labels, predictions), DType::kBool));
}

Tensor is_called(const Tensor& predictions) { return as_float(greater(as_float(predictions), 0.5)); }

}  // namespace

Metric mean(const Tensor& values, const MetricOptions& options) {
  const Tensor floats = as_float(values);
  return weighted_mean("mean", floats, align_example_weights(options.weights, floats));
}

Metric accuracy(const Tensor& labels, const Tensor& predictions, const MetricOptions& options) {
  const DType dtype = labels.dtype() == predictions.dtype() ? labels.dtype() : DType::kFloat64;
  const Tensor hits = as_float(equal(cast(align_labels(labels, predictions), dtype), cast(predictions, dtype)));
  return weighted_mean("accuracy", hits, align_example_weights(options.weights, hits));
}

Metric precision(const Tensor& labels, const Tensor& predictions, const MetricOptions& options) {
  const Tensor called = is_called(predictions);
  return weighted_mean("precision", is_positive(labels, predictions),
                       called * align_example_weights(options.weights, called));
}

Metric recall(const Tensor& labels, const Tensor& predictions, const MetricOptions& options) {
  const Tensor positive = is_positive(labels, predictions);
  return weighted_mean("recall", is_called(predictions), positive * align_example_weights(options.weights, positive));
}

Metric auc(const Tensor& labels, const Tensor& predictions, const AucOptions& options) {
  if (options.num_thresholds < 2) fail("auc needs at least 2 thresholds, not {}.", options.num_thresholds);
  const VariableScope scope(VariableScope::name_or_unique("", "auc"));
  const Tensor scores = as_float(predictions);
  const Tensor batch = threshold_counts(is_positive(labels, scores), scores,
                                        align_example_weights(options.weights, scores), options.num_thresholds);
  const Variable counts = make_total("counts", batch.shape());
  return {area_under_curve(counts, options.curve == Curve::kPrecisionRecall), counts.assign_add(batch)};
}

}  // namespace reckon::metrics
