// Streaming metrics. Labels of shape [batch] and [batch, 1] are the same. Totals are kept in float64, so they stay
// exact past the 16 million examples at which TF's stop growing. Eagerly, a metric's value is that of the one batch.
#pragma once

#include <cstdint>

#include "reckon/graph/tensor.h"

namespace reckon {

struct Metric {
  Tensor value;      ///< A float32 scalar, over all batches so far. It does not depend on the input.
  Tensor update_op;  ///< Takes in one batch, and gives the value after that.
};

namespace metrics {

struct MetricOptions {
  Tensor weights;  ///< A scalar, one for each example, or one for each value. Unset: 1.
};

Metric mean(const Tensor& values, const MetricOptions& options = {});
/// The share of `predictions` that equal their label.
Metric accuracy(const Tensor& labels, const Tensor& predictions, const MetricOptions& options = {});
/// The share of `labels`, which are class ids, that are among the `k` largest of their row of `predictions`.
Metric top_k_accuracy(const Tensor& labels, const Tensor& predictions, int64_t k, const MetricOptions& options = {});
Metric mean_absolute_error(const Tensor& labels, const Tensor& predictions, const MetricOptions& options = {});
Metric mean_squared_error(const Tensor& labels, const Tensor& predictions, const MetricOptions& options = {});
Metric root_mean_squared_error(const Tensor& labels, const Tensor& predictions, const MetricOptions& options = {});
Metric sum(const Tensor& values, const MetricOptions& options = {});

struct ThresholdOptions {
  Tensor weights;
  double threshold = 0.5;  ///< A prediction above it is positive.
};
/// From here on, a label other than 0 is positive.
Metric precision(const Tensor& labels, const Tensor& predictions, const ThresholdOptions& options = {});
Metric recall(const Tensor& labels, const Tensor& predictions, const ThresholdOptions& options = {});
Metric true_positives(const Tensor& labels, const Tensor& predictions, const ThresholdOptions& options = {});
Metric false_positives(const Tensor& labels, const Tensor& predictions, const ThresholdOptions& options = {});
Metric true_negatives(const Tensor& labels, const Tensor& predictions, const ThresholdOptions& options = {});
Metric false_negatives(const Tensor& labels, const Tensor& predictions, const ThresholdOptions& options = {});

enum class Curve { kRoc, kPrecisionRecall };

/// How the area between two thresholds is found. For ROC curves the two hardly differ.
enum class SummationMethod {
  kInterpolation,  ///< As in Keras.
  kTrapezoidal,    ///< As in TF 1, which overrates a precision-recall curve.
};

struct AucOptions {
  Tensor weights;
  int64_t num_thresholds = 200;  ///< Spread evenly over [0, 1]. More come nearer to the exact area.
  Curve curve = Curve::kRoc;
  SummationMethod summation_method = SummationMethod::kInterpolation;
};
/// The area under a curve, for `predictions` in [0, 1].
Metric auc(const Tensor& labels, const Tensor& predictions, const AucOptions& options = {});

// These two are scikit-learn's roc_auc_score and r2_score. In a graph, their `update_op` gives no value.

/// The area under the ROC curve, without thresholds, for any float32 `scores`. A tie counts half. NaN unless there are
/// both classes. It is exact up to 262,144 distinct scores. To bound its memory, more are rounded until that many are
/// left, which errs by at most half the share of the pairs that this makes tie: about 1e-7 for a million even scores.
Metric auc_exact(const Tensor& labels, const Tensor& scores, const MetricOptions& options = {});
/// One minus the squared error as a share of the labels' variance. With [batch, dimensions] it is the mean over the
/// dimensions. Labels that are all equal give 1 if they are predicted exactly, and otherwise 0.
Metric r2(const Tensor& labels, const Tensor& predictions, const MetricOptions& options = {});

}  // namespace metrics
}  // namespace reckon
