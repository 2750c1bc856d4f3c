// What the streaming metrics are made of, for making others.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "reckon/nn/metrics.h"

namespace reckon::metrics {

/// Keeps a running float64 sum of each of `amounts`, whose shapes must be known, over all batches and replicas. The
/// metric is `value_from` those sums, as float32.
Metric from_sums(std::string_view name, const Tensors& amounts,
                 const std::function<Tensor(const Tensors&)>& value_from);

/// `labels` with the shape of `outputs`, from which it may differ only by a last axis of size 1.
Tensor labels_like(const Tensor& labels, const Tensor& outputs);
/// One weight for each of `values`, in their dtype, from a scalar, one for each example, or one for each value.
/// Ones if `weights` is not defined.
Tensor weights_like(const Tensor& weights, const Tensor& values);

/// The two halves of `auc`. The counts of several batches add up. `thresholds` increase; one just below 0 and one just
/// above 1 are added to them, so the counts are float64 [2, thresholds + 3].
Tensor auc_counts(const Tensor& labels, const Tensor& predictions, const Tensor& weights,
                  const std::vector<double>& thresholds);
Tensor auc_from_counts(const Tensor& counts, Curve curve, SummationMethod summation_method);

}  // namespace reckon::metrics
