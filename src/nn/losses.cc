#include "reckon/nn/losses.h"

#include "base/messages.h"
#include "nn/alignment.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"

namespace reckon::losses {
namespace {

Tensor like(const Tensor& labels, const Tensor& outputs) {
  return align_labels(cast(labels, outputs.dtype()), outputs);
}

Tensor smooth(const Tensor& labels, double share, const Tensor& classes) {
  if (!(share >= 0 && share <= 1)) fail("label_smoothing is {}; it must be from 0 to 1.", share);
  return share == 0 ? labels : labels * (1 - share) + share / cast(classes, labels.dtype());
}

}  // namespace

Tensor compute_weighted_loss(const Tensor& losses, const LossOptions& options) {
  const Tensor weights = options.weights.defined() ? align_example_weights(options.weights, losses) : Tensor();
  Tensor weighted = weights.defined() ? losses * weights : losses;
  if (options.reduction == Reduction::kNone) return weighted;
  Tensor total = reduce_sum(weighted);
  if (options.reduction == Reduction::kSum) return total;
  if (options.reduction == Reduction::kSumOverBatchSize || !weights.defined()) {
    return divide_no_nan(total, cast(size(losses), losses.dtype()));
  }
  return divide_no_nan(
      total, reduce_sum(options.reduction == Reduction::kMean ? weights : cast(not_equal(weights, 0), losses.dtype())));
}

Tensor mean_squared_error(const Tensor& labels, const Tensor& predictions, const LossOptions& options) {
  return compute_weighted_loss(square(predictions - like(labels, predictions)), options);
}

Tensor absolute_difference(const Tensor& labels, const Tensor& predictions, const LossOptions& options) {
  return compute_weighted_loss(abs(predictions - like(labels, predictions)), options);
}

Tensor log_loss(const Tensor& labels, const Tensor& predictions, const LossOptions& options) {
  constexpr double kEpsilon = 1e-7;
  const Tensor truth = like(labels, predictions);
  return compute_weighted_loss(-truth * log(predictions + kEpsilon) - (1 - truth) * log(1 - predictions + kEpsilon),
                               options);
}

Tensor hinge_loss(const Tensor& labels, const Tensor& logits, const LossOptions& options) {
  return compute_weighted_loss(relu(1 - (2 * like(labels, logits) - 1) * logits), options);
}

Tensor huber_loss(const Tensor& labels, const Tensor& predictions, const HuberOptions& options) {
  if (!(options.delta > 0)) fail("huber_loss: delta is {}; it must be positive.", options.delta);
  const Tensor error = abs(predictions - like(labels, predictions)), inner = minimum(error, options.delta);
  return compute_weighted_loss(0.5 * square(inner) + options.delta * (error - inner),
                               {options.weights, options.reduction});
}

Tensor sigmoid_cross_entropy(const Tensor& labels, const Tensor& logits, const CrossEntropyOptions& options) {
  const Tensor truth = smooth(like(labels, logits), options.label_smoothing, 2);
  return compute_weighted_loss(sigmoid_cross_entropy_with_logits(truth, logits), {options.weights, options.reduction});
}

Tensor softmax_cross_entropy(const Tensor& onehot_labels, const Tensor& logits, const CrossEntropyOptions& options) {
  if (!onehot_labels.shape().is_compatible_with(logits.shape())) {
    fail(
        "softmax_cross_entropy needs labels of the logits' shape, {}, not {}. For class ids use "
        "sparse_softmax_cross_entropy.",
        logits.shape(), onehot_labels.shape());
  }
  const Tensor truth = smooth(cast(onehot_labels, logits.dtype()), options.label_smoothing, dimension(logits, -1));
  return compute_weighted_loss(softmax_cross_entropy_with_logits(stop_gradient(truth), logits),
                               {options.weights, options.reduction});
}

Tensor sparse_softmax_cross_entropy(const Tensor& labels, const Tensor& logits, const LossOptions& options) {
  if (!is_integer(labels.dtype())) {
    fail("sparse_softmax_cross_entropy needs class ids as labels, not {}.", labels.dtype());
  }
  const bool is_column =
      labels.shape().rank() > 1 && labels.shape().rank() == logits.shape().rank() && labels.shape().back() == 1;
  return compute_weighted_loss(
      sparse_softmax_cross_entropy_with_logits(is_column ? squeeze(labels, {-1}) : labels, logits), options);
}

}  // namespace reckon::losses
