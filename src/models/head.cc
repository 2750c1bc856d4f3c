#include "models/head.h"

#include "base/messages.h"
#include "columns/column.h"
#include "reckon/ops/array.h"
#include "reckon/ops/control.h"

namespace reckon {

EstimatorSpec Head::create_estimator_spec(const Nest& features, const Nest& labels, Mode mode, const Tensor& logits,
                                          const TrainOpFn& train_op_fn) const {
  EstimatorSpec spec{.predictions = predictions(logits)};
  if (mode == Mode::kPredict) return spec;
  if (labels.is_none()) {
    fail("The input has no labels. Make it give a tuple of features and labels; for a CSV file, set label.");
  }

  const Tensor targets = prepare_labels(labels);
  const Tensor unreduced = losses(targets, logits), example_weights = weights(features);
  spec.loss = losses::compute_weighted_loss(unreduced, {example_weights, reduction_});
  if (mode == Mode::kEval) {
    spec.eval_metric_ops = metrics(targets, spec.predictions, example_weights);
    spec.eval_metric_ops["average_loss"] = metrics::mean(unreduced, {example_weights});
  } else {
    Tensors ops = get_collection(kUpdateOps);
    ops.push_back(train_op_fn(spec.loss));
    spec.train_op = group(ops);
  }
  return spec;
}

Tensor Head::weights(const Nest& features) const {
  if (const auto* key = std::get_if<std::string>(&weight_column_)) {
    const Tensor& feature = find_feature(features, *key);
    if (!is_number(feature.dtype())) {
      fail("The weight column {} must hold numbers, not {}.", quote(*key), feature.dtype());
    }
    return feature;
  }
  const auto* column = std::get_if<FeatureColumn>(&weight_column_);
  if (column && (column->num_buckets() || (column->width() != 1 && column->width() != logits_dimension_))) {
    fail("The weight column {} must be numeric, with one value for each example or for each label.",
         quote(column->name()));
  }
  return column ? column->column().dense(features) : Tensor();
}

Tensor Head::as_columns(const Tensor& labels, int64_t width) {
  const int64_t given = labels.shape().slice(1).num_elements();
  if (labels.shape().rank() == 0 || (given != Shape::kUnknown && given != width)) {
    fail(
        "The labels have shape {}, and the model needs [batch, {}]. A classifier takes one class for each example, and "
        "a "
        "regressor label_dimension numbers.",
        labels.shape(), width);
  }
  return reshape(labels, {-1, width});
}

}  // namespace reckon
