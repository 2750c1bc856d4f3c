#include "base/messages.h"
#include "models/class_set.h"
#include "ops/ids.h"
#include "ops/ragged.h"
#include "reckon/models/head.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"
#include "reckon/saved_model/signature.h"

namespace reckon {
namespace {

std::vector<double> checked_thresholds(std::vector<double> thresholds) {
  for (const double threshold : thresholds) {
    if (!(threshold > 0 && threshold < 1)) {
      fail("A threshold is {}; it is a probability, and must be in (0, 1).", threshold);
    }
  }
  return thresholds;
}

// Both areas, with `suffix` after their keys, and the metrics at each threshold.
Head::Metrics ranking_metrics(const Tensor& labels, const Tensor& probabilities, const Tensor& weights,
                              const std::vector<double>& thresholds, const std::string& suffix = "",
                              metrics::SummationMethod method = {}) {
  Head::Metrics result = {
      {"auc" + suffix, metrics::auc(labels, probabilities, {.weights = weights, .summation_method = method})},
      {"auc_precision_recall" + suffix,
       metrics::auc(labels, probabilities,
                    {.weights = weights, .curve = metrics::Curve::kPrecisionRecall, .summation_method = method})}};
  for (const double threshold : thresholds) {
    const Tensor called = cast(greater(probabilities, threshold), DType::kFloat32);
    const std::string at = fmt::format("/positive_threshold_{:g}", threshold);
    result["accuracy" + at] = metrics::accuracy(labels, called, {.weights = weights});
    result["precision" + at] = metrics::precision(labels, called, {.weights = weights});
    result["recall" + at] = metrics::recall(labels, called, {.weights = weights});
  }
  return result;
}

// The accuracy of always guessing the commoner class.
Metric baseline_of(const Metric& label_mean) {
  const auto larger_share = [](const Tensor& mean) { return maximum(mean, 1 - mean); };
  return {larger_share(label_mean.value), larger_share(label_mean.update_op)};
}

ExportOutputs classifier_outputs(const Nest& predictions, std::string_view all_classes) {
  const ClassificationOutput scored{predictions.at("probabilities"), predictions.at(all_classes)};
  return {{kDefaultSignatureKey, scored}, {"classification", scored}, {"predict", PredictOutput{predictions}}};
}

}  // namespace

BinaryClassHead::BinaryClassHead(const BinaryClassHeadOptions& options)
    : WeightedHead(1, {options.weight_column, options.loss_reduction, options.loss_fn, options.name}),
      classes_(std::make_shared<ClassSet>(2, options.label_vocabulary)),
      thresholds_(checked_thresholds(options.thresholds)),
      auc_summation_method_(options.auc_summation_method) {}

Nest BinaryClassHead::predictions(const Nest& logits) const {
  const Tensor outputs = checked_logits(logits);
  Nest result = classes_->predictions(concat({zeros_like(outputs), outputs}, -1));
  result.set("logits", outputs);
  result.set("logistic", sigmoid(outputs));
  return result;
}

ExportOutputs BinaryClassHead::export_outputs(const Nest& predictions) const {
  ExportOutputs outputs = classifier_outputs(predictions, "all_classes");
  outputs.emplace("regression", RegressionOutput{predictions.at("logistic")});
  return outputs;
}

Tensor BinaryClassHead::prepare_labels(const Nest& labels) const {
  return cast(classes_->ids(as_columns(labels, 1), /*soft=*/true), DType::kFloat32);
}

Tensor BinaryClassHead::example_losses(const Tensor& labels, const Tensor& logits) const {
  return sigmoid_cross_entropy_with_logits(labels, logits);
}

Head::Metrics BinaryClassHead::example_metrics(const Examples& examples) const {
  const auto& [labels, logits, weights] = examples;
  const Tensor classes = cast(greater(logits, 0), DType::kFloat32), logistic = sigmoid(logits);
  Metrics result = ranking_metrics(labels, logistic, weights, thresholds_, "", auc_summation_method_);
  result["accuracy"] = metrics::accuracy(labels, classes, {.weights = weights});
  result["precision"] = metrics::precision(labels, classes, {.weights = weights});
  result["recall"] = metrics::recall(labels, classes, {.weights = weights});
  result["prediction/mean"] = metrics::mean(logistic, {.weights = weights});
  result["label/mean"] = metrics::mean(labels, {.weights = weights});
  result["accuracy_baseline"] = baseline_of(result["label/mean"]);
  return result;
}

MultiClassHead::MultiClassHead(int64_t n_classes, const MultiClassHeadOptions& options)
    : WeightedHead(std::max<int64_t>(n_classes, 1),
                   {options.weight_column, options.loss_reduction, options.loss_fn, options.name}),
      classes_(std::make_shared<ClassSet>(n_classes, options.label_vocabulary)) {
  if (n_classes == 2) fail("A MultiClassHead needs at least 3 classes. For 2, use a BinaryClassHead.");
}

Nest MultiClassHead::predictions(const Nest& logits) const {
  const Tensor outputs = checked_logits(logits);
  Nest result = classes_->predictions(outputs);
  result.set("logits", outputs);
  return result;
}

ExportOutputs MultiClassHead::export_outputs(const Nest& predictions) const {
  return classifier_outputs(predictions, "all_classes");
}

Tensor MultiClassHead::prepare_labels(const Nest& labels) const {
  return cast(classes_->ids(as_columns(labels, 1), /*soft=*/false), DType::kInt64);
}

Tensor MultiClassHead::example_losses(const Tensor& labels, const Tensor& logits) const {
  return sparse_softmax_cross_entropy_with_logits(reshape(labels, {-1}), logits);
}

Head::Metrics MultiClassHead::example_metrics(const Examples& examples) const {
  return {{"accuracy", metrics::accuracy(examples.labels, argmax(examples.logits, 1), {.weights = examples.weights})}};
}

MultiLabelHead::MultiLabelHead(int64_t n_classes, const MultiLabelHeadOptions& options)
    : WeightedHead(std::max<int64_t>(n_classes, 1),
                   {options.weight_column, options.loss_reduction, options.loss_fn, options.name}),
      classes_(std::make_shared<ClassSet>(n_classes, options.label_vocabulary)),
      thresholds_(checked_thresholds(options.thresholds)) {
  for (const auto& watched : options.classes_for_class_based_metrics) watched_.push_back(classes_->find(watched));
}

Nest MultiLabelHead::predictions(const Nest& logits) const {
  const Tensor outputs = checked_logits(logits);
  return {
      {"logits", outputs}, {"probabilities", sigmoid(outputs)}, {"classes", for_each_row(classes_->names(), outputs)}};
}

ExportOutputs MultiLabelHead::export_outputs(const Nest& predictions) const {
  return classifier_outputs(predictions, "classes");
}

Tensor MultiLabelHead::prepare_labels(const Nest& labels) const {
  const bool is_ragged = labels.kind() == Nest::Kind::kRagged;
  if (!is_ragged && labels.tensor().dtype() != DType::kString) {
    return check_range(cast(as_columns(labels, logits_dimension()), DType::kFloat32), {0, 1}, "The multi-hot label",
                       "is outside [0, 1]. To list class ids instead, pass a RaggedTensor.");
  }
  RaggedTensor listed = is_ragged ? labels.ragged() : drop_missing(labels);
  listed.values = cast(classes_->ids(listed.values, /*soft=*/false), DType::kInt64);
  return minimum(multi_hot(scale_ids(listed, {}, Combiner::kSum), logits_dimension()), 1);
}

Tensor MultiLabelHead::example_losses(const Tensor& labels, const Tensor& logits) const {
  return reduce_mean(sigmoid_cross_entropy_with_logits(labels, logits), {.axis = {1}, .keepdims = true});
}

Head::Metrics MultiLabelHead::example_metrics(const Examples& examples) const {
  const auto& [labels, logits, weights] = examples;
  const Tensor probabilities = sigmoid(logits);
  Metrics result = ranking_metrics(labels, probabilities, weights, thresholds_);
  for (const int64_t id : watched_) {
    const std::string suffix = "/" + classes_->key(id);
    const Tensor own = slice(probabilities, 1, id, 1);
    result.merge(ranking_metrics(slice(labels, 1, id, 1), own, weights, {}, suffix));
    result["probability_mean" + suffix] = metrics::mean(own, {.weights = weights});
  }
  return result;
}

}  // namespace reckon
