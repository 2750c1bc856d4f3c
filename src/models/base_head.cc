#include "reckon/models/base_head.h"

#include "base/messages.h"
#include "columns/column.h"
#include "reckon/nn/summary.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/array.h"
#include "reckon/ops/control.h"
#include "reckon/ops/math.h"
#include "reckon/saved_model/signature.h"

namespace reckon {
namespace {

Tensor make_train_op(const Tensor& loss, const CreateEstimatorSpecOptions& options) {
  if (options.optimizer.has_value() == static_cast<bool>(options.train_op_fn)) {
    fail("To train, create_estimator_spec needs either an optimizer or a train_op_fn, and it has {}.",
         options.optimizer ? "both" : "neither");
  }
  if (options.train_op_fn && options.trainable_variables) {
    fail("trainable_variables are for an optimizer. Pass them to minimize() in the train_op_fn instead.");
  }
  const Tensor step = options.optimizer ? options.optimizer->minimize(loss, global_step(), options.trainable_variables)
                                        : options.train_op_fn(loss);
  Tensors ops = options.update_ops ? *options.update_ops : get_collection(kUpdateOps);
  ops.push_back(step);
  return group(ops);
}

Tensor find_weights(const WeightColumn& weight_column, const Nest& features, int64_t logits_dimension) {
  if (const auto* key = std::get_if<std::string>(&weight_column)) {
    const Tensor& feature = find_feature(features, *key);
    if (!is_number(feature.dtype())) {
      fail("The weight column {} must hold numbers, not {}.", quote(*key), feature.dtype());
    }
    return feature;
  }
  const auto* column = std::get_if<FeatureColumn>(&weight_column);
  if (column && (column->num_buckets() || (column->width() != 1 && column->width() != logits_dimension))) {
    fail("The weight column {} must be numeric, with one value for each example or for each label.",
         quote(column->name()));
  }
  return column ? column->column().dense(features) : Tensor();
}

// A row for each position of logits that have several leading axes.
Tensor as_rows(const Tensor& x, const Shape& logits, std::string_view what) {
  const Shape positions = logits.slice(0, logits.rank() - 1);
  const int64_t width = x.shape().rank() == logits.rank() ? x.shape().back() : 1;
  if (width == Shape::kUnknown || x.shape().rank() > logits.rank() ||
      !x.shape().slice(0, positions.rank()).is_compatible_with(positions)) {
    fail("The {} have shape {}, and with logits of shape {} they need {}, or one more axis of a known size.", what,
         x.shape(), logits, positions);
  }
  return reshape(x, {-1, width});
}

}  // namespace

Head::Head(int64_t logits_dimension, std::string name) : logits_dimension_(logits_dimension), name_(std::move(name)) {
  if (logits_dimension < 1) fail("A head's logits_dimension is {}; it must be at least 1.", logits_dimension);
}

Head::Metrics Head::metrics(const Nest&, const Nest&, const Nest&) const { return {}; }

ExportOutputs Head::export_outputs(const Nest& predictions) const {
  return {{kDefaultSignatureKey, PredictOutput{predictions}}, {"predict", PredictOutput{predictions}}};
}

EstimatorSpec Head::create_estimator_spec(const Nest& features, Mode mode, const Nest& logits, const Nest& labels,
                                          const CreateEstimatorSpecOptions& options) const {
  EstimatorSpec spec{.predictions = predictions(logits)};
  if (mode == Mode::kPredict) {
    spec.export_outputs = export_outputs(spec.predictions);
    return spec;
  }
  if (labels.is_none()) {
    fail("The input has no labels. Make it give a tuple of features and labels; for a CSV file, set label.");
  }

  spec.loss = loss(labels, logits, features);
  if (mode == Mode::kEval) spec.eval_metric_ops = metrics(labels, logits, features);
  if (!options.regularization_losses.empty()) {
    const Tensor penalty = add_n(options.regularization_losses);
    spec.loss = spec.loss + penalty;
    if (mode == Mode::kEval) spec.eval_metric_ops[metric_key("regularization_loss")] = metrics::mean(penalty);
    if (mode == Mode::kTrain) summary::scalar(metric_key("regularization_loss"), penalty);
  }
  if (mode == Mode::kTrain) spec.train_op = make_train_op(spec.loss, options);
  return spec;
}

std::string Head::metric_key(const std::string& metric) const { return name_.empty() ? metric : metric + "/" + name_; }

Tensor Head::checked_logits(const Nest& logits) const {
  const std::string who = name_.empty() ? "The head" : "The head " + quote(name_);
  if (logits.kind() != Nest::Kind::kTensor) fail("{} needs its logits as one tensor.", who);
  const auto& [dtype, shape] = logits.tensor().type();
  const bool fits = !shape.has_rank() ||
                    (shape.rank() >= 2 && (shape.back() == Shape::kUnknown || shape.back() == logits_dimension_));
  if (!is_floating(dtype) || !fits) {
    fail("{} needs float logits of shape [batch, {}], not {} {}. Give the last layer logits_dimension() units.", who,
         logits_dimension_, dtype, shape);
  }
  return cast(logits, DType::kFloat32);
}

WeightedHead::WeightedHead(int64_t logits_dimension, Settings settings)
    : Head(logits_dimension, settings.name), settings_(std::move(settings)) {}

Tensor WeightedHead::loss(const Nest& labels, const Nest& logits, const Nest& features) const {
  const Examples batch = examples(labels, logits, features);
  return losses::compute_weighted_loss(unreduced_losses(batch), {batch.weights, settings_.loss_reduction});
}

Head::Metrics WeightedHead::metrics(const Nest& labels, const Nest& logits, const Nest& features) const {
  const Examples batch = examples(labels, logits, features);
  Metrics result;
  for (auto& [metric, ops] : example_metrics(batch)) result[metric_key(metric)] = std::move(ops);
  result[metric_key("average_loss")] = metrics::mean(unreduced_losses(batch), {batch.weights});
  return result;
}

Tensor WeightedHead::as_columns(const Tensor& labels, int64_t width) {
  const int64_t given = labels.shape().slice(1).num_elements();
  if (labels.shape().rank() == 0 || (given != Shape::kUnknown && given != width)) {
    fail(
        "The labels have shape {}, and the model needs [batch, {}]. A classifier takes one class for each example, a "
        "multi-label head a 0 or 1 for each class, and a regressor label_dimension numbers.",
        labels.shape(), width);
  }
  return reshape(labels, {-1, width});
}

Tensor WeightedHead::prepare_labels(const Nest& labels) const {
  if (labels.tensor().dtype() == DType::kString) {
    fail("The labels are strings, and a regressor needs numbers. Use a classifier.");
  }
  return cast(as_columns(labels, logits_dimension()), DType::kFloat32);
}

Head::Metrics WeightedHead::example_metrics(const Examples&) const { return {}; }

WeightedHead::Examples WeightedHead::examples(const Nest& labels, const Nest& logits, const Nest& features) const {
  if (labels.kind() != Nest::Kind::kTensor && labels.kind() != Nest::Kind::kRagged) {
    fail("A head needs its labels as one tensor. For a map of labels, use a MultiHead.");
  }
  const Tensor outputs = checked_logits(logits);
  const Tensor weights = find_weights(settings_.weight_column, features, logits_dimension());
  const Shape& shape = outputs.shape();
  if (shape.rank() <= 2) return {prepare_labels(labels), outputs, weights};
  return {prepare_labels(as_rows(labels, shape, "labels")), reshape(outputs, {-1, logits_dimension()}),
          weights.defined() ? as_rows(weights, shape, "weights") : weights};
}

Tensor WeightedHead::unreduced_losses(const Examples& examples) const {
  if (!settings_.loss_fn) return example_losses(examples.labels, examples.logits);
  Tensor given = settings_.loss_fn(examples.labels, examples.logits);
  const auto has_shape = [&](const Shape& shape) { return given.shape().is_compatible_with(shape); };
  const int64_t rows = examples.logits.shape()[0];
  if (!is_floating(given.dtype()) ||
      !(has_shape({rows}) || has_shape({rows, 1}) || has_shape({rows, logits_dimension()}))) {
    fail("loss_fn must give a float for each example or each logit, not {} {}. Do not reduce over the batch.",
         given.dtype(), given.shape());
  }
  return given;
}

}  // namespace reckon
