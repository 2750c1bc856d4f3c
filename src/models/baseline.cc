#include "base/messages.h"
#include "nn/optimizer_recipe.h"
#include "reckon/models/network.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

Tensor batch_size(const Nest& features) {
  if (features.kind() == Nest::Kind::kRagged) return dimension(features.ragged().row_splits, 0) - 1;
  if (features.kind() == Nest::Kind::kTensor && features.tensor().shape().rank() != 0) return dimension(features, 0);
  if (!features.items().empty()) return batch_size(features.items()[0]);
  fail(
      "A baseline model counts its examples by their features, and the input has no batch of any. Give it a feature, "
      "and add batch() to the dataset.");
}

ModelFn baseline_model_fn(const BaselineOptions& model, const AnyHead& head) {
  return [=](const Nest& features, const Nest& labels, Mode mode, const HParams&) {
    const Network network = build_network(features, mode, head->logits_dimension(), model);
    return head->create_estimator_spec(features, mode, network.logits, labels, {.train_op_fn = network.train_op_fn});
  };
}

}  // namespace

Network build_network(const Nest& features, Mode, int64_t units, const BaselineOptions& options) {
  const Variable bias = get_variable("baseline/bias", {units}, {.initializer = zeros_initializer()});
  const auto train_op_fn = [optimizer = options.optimizer](const Tensor& loss) {
    return OptimizerInternals::apply_gradients(optimizer, Optimizer::compute_gradients(loss), global_step(),
                                               {.v1_scope = "head/"});
  };
  return {bias_add(zeros({batch_size(features), units}), bias), train_op_fn};
}

BaselineEstimator::BaselineEstimator(const AnyHead& head, const BaselineOptions& model, const EstimatorOptions& options)
    : Estimator(baseline_model_fn(model, head), options) {}

BaselineClassifier::BaselineClassifier(const BaselineOptions& model, const ClassifierOptions& head,
                                       const EstimatorOptions& options)
    : Estimator(baseline_model_fn(model, make_head(head)), options) {}

BaselineRegressor::BaselineRegressor(const BaselineOptions& model, const RegressorOptions& head,
                                     const EstimatorOptions& options)
    : Estimator(baseline_model_fn(model, make_head(head)), options) {}

}  // namespace reckon
