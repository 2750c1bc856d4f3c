#include "reckon/nn/losses.h"

#include "base/messages.h"
#include "nn/alignment.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"

namespace reckon::losses {

Tensor compute_weighted_loss(const Tensor& losses, const LossOptions& options) {
  const Tensor weights = options.weights.defined() ? align_example_weights(options.weights, losses) : Tensor();
  Tensor total = reduce_sum(weights.defined() ? losses * weights : losses);
  if (options.reduction == Reduction::kSum) return total;
  if (options.reduction == Reduction::kSumOverBatchSize || !weights.defined()) {
    return divide_no_nan(total, cast(size(losses), losses.dtype()));
  }
  return divide_no_nan(
      total, reduce_sum(options.reduction == Reduction::kMean ? weights : cast(not_equal(weights, 0), losses.dtype())));
}

Tensor mean_squared_error(const Tensor& labels, const Tensor& predictions, const LossOptions& options) {
  return compute_weighted_loss(square(predictions - align_labels(cast(labels, predictions.dtype()), predictions)),
                               options);
}

Tensor sigmoid_cross_entropy(const Tensor& labels, const Tensor& logits, const LossOptions& options) {
  return compute_weighted_loss(
      sigmoid_cross_entropy_with_logits(align_labels(cast(labels, logits.dtype()), logits), logits), options);
}

Tensor sparse_softmax_cross_entropy(const Tensor& labels, const Tensor& logits, const LossOptions& options) {
  if (!is_integer(labels.dtype())) {
    fail("sparse_softmax_cross_entropy needs class ids as labels, not {}.", labels.dtype());
  }
  const bool is_column = labels.shape().rank() == 2 && labels.shape()[1] == 1;
  return compute_weighted_loss(
      sparse_softmax_cross_entropy_with_logits(is_column ? reshape(labels, {-1}) : labels, logits), options);
}

}  // namespace reckon::losses
