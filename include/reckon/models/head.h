// The usual heads, with the defaults and keys of TF 2.15's tf.estimator. Each has the metric "average_loss", and a name
// goes after the keys of its metrics: "accuracy/NAME". Constructors throw InvalidArgument for a wrong option.
//
// Each exports its predictions as "predict". The classifiers add "classification", and RegressionHead "regression",
// which is also their default signature. BinaryClassHead has both, and its "regression" gives "logistic".
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "reckon/models/base_head.h"

namespace reckon {

class ClassSet;

struct BinaryClassHeadOptions {
  WeightColumn weight_column;
  /// In (0, 1). Each adds the metrics "accuracy/positive_threshold_0.3", "precision/..." and "recall/...".
  std::vector<double> thresholds;
  /// The two classes of string labels, the positive one last. Empty: labels are numbers in [0, 1].
  std::vector<std::string> label_vocabulary;
  Reduction loss_reduction = Reduction::kSumOverBatchSize;
  HeadLossFn loss_fn;  ///< Of float32 labels. Unset: sigmoid cross entropy.
  std::string name;
  metrics::SummationMethod auc_summation_method = metrics::SummationMethod::kInterpolation;
};

/// Two classes, from one logit. Predictions: those of MultiClassHead, and "logistic". Metrics: "accuracy",
/// "accuracy_baseline", "auc", "auc_precision_recall", "precision", "recall", "label/mean", "prediction/mean".
class BinaryClassHead : public WeightedHead {
 public:
  explicit BinaryClassHead(const BinaryClassHeadOptions& options = {});

  [[nodiscard]] Nest predictions(const Nest& logits) const override;
  [[nodiscard]] ExportOutputs export_outputs(const Nest& predictions) const override;

 private:
  [[nodiscard]] Tensor prepare_labels(const Nest& labels) const override;
  [[nodiscard]] Tensor example_losses(const Tensor& labels, const Tensor& logits) const override;
  [[nodiscard]] Metrics example_metrics(const Examples& examples) const override;

  std::shared_ptr<const ClassSet> classes_;
  std::vector<double> thresholds_;
  metrics::SummationMethod auc_summation_method_;
};

struct MultiClassHeadOptions {
  WeightColumn weight_column;
  std::vector<std::string> label_vocabulary;  ///< The classes of string labels. Empty: labels are class ids.
  Reduction loss_reduction = Reduction::kSumOverBatchSize;
  HeadLossFn loss_fn;  ///< Of int64 class ids, [batch, 1]. Unset: softmax cross entropy.
  std::string name;
};

/// One of three or more classes. Predictions: "logits", "probabilities", "class_ids", "classes", "all_class_ids",
/// "all_classes". Metric: "accuracy".
class MultiClassHead : public WeightedHead {
 public:
  explicit MultiClassHead(int64_t n_classes, const MultiClassHeadOptions& options = {});

  [[nodiscard]] Nest predictions(const Nest& logits) const override;
  [[nodiscard]] ExportOutputs export_outputs(const Nest& predictions) const override;

 private:
  [[nodiscard]] Tensor prepare_labels(const Nest& labels) const override;
  [[nodiscard]] Tensor example_losses(const Tensor& labels, const Tensor& logits) const override;
  [[nodiscard]] Metrics example_metrics(const Examples& examples) const override;

  std::shared_ptr<const ClassSet> classes_;
};

struct MultiLabelHeadOptions {
  WeightColumn weight_column;
  std::vector<double> thresholds;             ///< As for BinaryClassHead, over all classes.
  std::vector<std::string> label_vocabulary;  ///< The classes of string labels.
  Reduction loss_reduction = Reduction::kSumOverBatchSize;
  HeadLossFn loss_fn;  ///< Of float32 multi-hot labels. Unset: the mean of the classes' sigmoid cross entropies.
  /// By id or by name. Each adds the metrics "probability_mean/CLASS", "auc/CLASS" and "auc_precision_recall/CLASS",
  /// where CLASS is its name, or without a vocabulary "class3".
  std::vector<std::variant<int64_t, std::string>> classes_for_class_based_metrics;
  std::string name;
};

/// Any number of classes for each example. Labels are multi-hot, [batch, n_classes]; or a RaggedTensor of class ids or
/// names; or a tensor of names that is padded with "". Predictions: "logits", "probabilities", and in "classes" all
/// the names. Metrics: "auc", "auc_precision_recall".
class MultiLabelHead : public WeightedHead {
 public:
  explicit MultiLabelHead(int64_t n_classes, const MultiLabelHeadOptions& options = {});

  [[nodiscard]] Nest predictions(const Nest& logits) const override;
  [[nodiscard]] ExportOutputs export_outputs(const Nest& predictions) const override;

 private:
  [[nodiscard]] Tensor prepare_labels(const Nest& labels) const override;
  [[nodiscard]] Tensor example_losses(const Tensor& labels, const Tensor& logits) const override;
  [[nodiscard]] Metrics example_metrics(const Examples& examples) const override;

  std::shared_ptr<const ClassSet> classes_;
  std::vector<double> thresholds_;
  std::vector<int64_t> watched_;
};

struct RegressionHeadOptions {
  int64_t label_dimension = 1;
  WeightColumn weight_column;  ///< May also have a weight for each label.
  Reduction loss_reduction = Reduction::kSumOverBatchSize;
  HeadLossFn loss_fn;                                    ///< Unset: the squared error of each label.
  std::function<Tensor(const Tensor&)> inverse_link_fn;  ///< From logits to predictions. The loss does not use it.
  std::string name;
  /// Both or neither, with one number or one for each dimension. The logits then learn (label - mean) / stddev: the
  /// gradient is that of its loss, while predictions, metrics and the value of the loss stay in the label's units.
  std::vector<double> label_mean;
  std::vector<double> label_stddev;
};

/// Predictions: "predictions", and with an inverse link "logits". Metrics: "label/mean", "prediction/mean".
class RegressionHead : public WeightedHead {
 public:
  explicit RegressionHead(const RegressionHeadOptions& options = {});

  [[nodiscard]] Nest predictions(const Nest& logits) const override;
  [[nodiscard]] ExportOutputs export_outputs(const Nest& predictions) const override;

 private:
  [[nodiscard]] Tensor example_losses(const Tensor& labels, const Tensor& logits) const override;
  [[nodiscard]] Metrics example_metrics(const Examples& examples) const override;

  std::function<Tensor(const Tensor&)> inverse_link_fn_;
  std::function<Tensor(const Tensor&)> to_label_units_;
};

struct PoissonRegressionHeadOptions {
  int64_t label_dimension = 1;
  WeightColumn weight_column;
  Reduction loss_reduction = Reduction::kSumOverBatchSize;
  bool compute_full_loss = true;  ///< Adds Stirling's estimate of log(label!), which changes no gradient.
  std::string name;
};

/// For counts: the prediction is exp(logit).
struct PoissonRegressionHead : RegressionHead {
  explicit PoissonRegressionHead(const PoissonRegressionHeadOptions& options = {});
};

struct LogisticRegressionHeadOptions {
  WeightColumn weight_column;
  Reduction loss_reduction = Reduction::kSumOverBatchSize;
  std::string name;
};

/// For shares in [0, 1]: the prediction is sigmoid(logit).
struct LogisticRegressionHead : RegressionHead {
  explicit LogisticRegressionHead(const LogisticRegressionHeadOptions& options = {});
};

struct MultiHeadOptions {
  std::vector<double> head_weights;  ///< The factor of each head's loss in their sum. Empty: 1.
};

/// Several objectives for one model. Each head needs a name of its own, and labels are a map by those names. So are
/// the logits, or they are one tensor with the heads' logits side by side.
/// Predictions: "NAME/KEY". Metrics: the heads' own, and "loss/NAME" before the weighting.
/// Signatures: "predict", each head's as "NAME/KEY" with its default one as "NAME", and by default the first head's.
class MultiHead : public Head {
 public:
  explicit MultiHead(std::vector<AnyHead> heads, const MultiHeadOptions& options = {});

  [[nodiscard]] Nest predictions(const Nest& logits) const override;
  [[nodiscard]] ExportOutputs export_outputs(const Nest& predictions) const override;
  using Head::loss;
  [[nodiscard]] Tensor loss(const Nest& labels, const Nest& logits, const Nest& features) const override;
  [[nodiscard]] Metrics metrics(const Nest& labels, const Nest& logits, const Nest& features) const override;

 private:
  [[nodiscard]] Nest split(const Nest& logits) const;

  std::vector<AnyHead> heads_;
  std::vector<double> weights_;
};

}  // namespace reckon
