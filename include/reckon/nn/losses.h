#pragma once

#include "reckon/graph/tensor.h"

namespace reckon {

/// How weighted losses become one number. Each divides Σ weight·loss by something, and gives 0 if that is 0.
enum class Reduction {
  kSum,                  ///< By 1.
  kMean,                 ///< By the sum of the weights.
  kSumOverBatchSize,     ///< By the number of losses.
  kSumByNonzeroWeights,  ///< By the number of losses whose weight is not 0.
  kNone,                 ///< The weighted losses stay apart.
};

namespace losses {

struct LossOptions {
  Tensor weights;  ///< A scalar, one for each example, or one for each loss. Unset: 1.
  Reduction reduction = Reduction::kSumByNonzeroWeights;
};

Tensor compute_weighted_loss(const Tensor& losses, const LossOptions& options = {});

/// In these, labels of shape [batch] and [batch, 1] are the same.
Tensor mean_squared_error(const Tensor& labels, const Tensor& predictions, const LossOptions& options = {});
Tensor absolute_difference(const Tensor& labels, const Tensor& predictions, const LossOptions& options = {});
/// Cross-entropy of probabilities, to which 1e-7 is added. Where there are logits, use those.
Tensor log_loss(const Tensor& labels, const Tensor& predictions, const LossOptions& options = {});
/// `labels` are 0 or 1.
Tensor hinge_loss(const Tensor& labels, const Tensor& logits, const LossOptions& options = {});
/// `labels` are class ids, with one axis fewer than `logits`.
Tensor sparse_softmax_cross_entropy(const Tensor& labels, const Tensor& logits, const LossOptions& options = {});

struct HuberOptions {
  Tensor weights;
  double delta = 1;  ///< The error at which the loss turns from half its square into a line.
  Reduction reduction = Reduction::kSumByNonzeroWeights;
};
Tensor huber_loss(const Tensor& labels, const Tensor& predictions, const HuberOptions& options = {});

struct CrossEntropyOptions {
  Tensor weights;
  double label_smoothing = 0;  ///< The share of each label that is spread evenly over the classes.
  Reduction reduction = Reduction::kSumByNonzeroWeights;
};
Tensor sigmoid_cross_entropy(const Tensor& labels, const Tensor& logits, const CrossEntropyOptions& options = {});
/// `onehot_labels` have the shape of `logits`, and get no gradient.
Tensor softmax_cross_entropy(const Tensor& onehot_labels, const Tensor& logits,
                             const CrossEntropyOptions& options = {});

}  // namespace losses
}  // namespace reckon
