// The two halves of a streaming area under a curve.
#pragma once

#include <vector>

#include "reckon/graph/tensor.h"

namespace reckon {

/// Float64 [2, thresholds + 1]: the weight of the negative (row 0) and the positive examples (row 1) whose prediction
/// is above exactly that many thresholds. Those are the `inner` ones, and one just outside each end of [0, 1]. The
/// three inputs are float32 and equally large.
Tensor threshold_counts(const Tensor& labels, const Tensor& predictions, const Tensor& weights,
                        const std::vector<double>& inner);

/// The float32 area under the ROC curve of such counts, or under the precision-recall curve.
Tensor area_under_curve(const Tensor& counts, bool precision_recall, bool trapezoidal);

}  // namespace reckon
