#pragma once

#include "reckon/graph/tensor.h"

namespace reckon {

/// How weighted losses become one number. Each divides Σ weight·loss by something, and gives 0 if that is 0.
enum class Reduction {
  kSum,                  ///< By 1.
  kMean,                 ///< By the sum of the weights.
  kSumOverBatchSize,     ///< By the number of losses.
  kSumByNonzeroWeights,  ///< By the number of losses whose weight is not 0.
};

namespace losses {

struct LossOptions {
  Tensor weights;  ///< A scalar, one for each example, or one for each loss. Unset: 1.
  Reduction reduction = Reduction::kSumByNonzeroWeights;
};

Tensor compute_weighted_loss(const Tensor& losses, const LossOptions& options = {});

/// In these, labels of shape [batch] and [batch, 1] are the same.
Tensor mean_squared_error(const Tensor& labels, const Tensor& predictions, const LossOptions& options = {});
Tensor sigmoid_cross_entropy(const Tensor& labels, const Tensor& logits, const LossOptions& options = {});
Tensor sparse_softmax_cross_entropy(const Tensor& labels, const Tensor& logits, const LossOptions& options = {});

}  // namespace losses
}  // namespace reckon
