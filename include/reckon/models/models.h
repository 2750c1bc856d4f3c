// The ready-made models. Each is an ordinary model function: a network that gives logits, and a head that turns them
// into a loss, predictions and metrics. A constructor takes the options of those two and of the Estimator, and throws
// InvalidArgument for a wrong one. Defaults, variable names and keys are those of TF 2.15's tf.estimator;
// v1_models.h has the defaults of TF 1.
//
//   DNNClassifier iris({.hidden_units = {30, 10}, .feature_columns = columns}, {.n_classes = 3}, {"models/iris"});
//   DNNEstimator tags(MultiLabelHead(20), {.hidden_units = {64}, .feature_columns = columns}, {"models/tags"});
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reckon/columns/feature_column.h"
#include "reckon/estimator/estimator.h"
#include "reckon/models/head.h"
#include "reckon/nn/layers.h"
#include "reckon/nn/losses.h"
#include "reckon/nn/optimizers.h"
#include "reckon/ops/nn.h"

namespace reckon {

/// Of a BinaryClassHead for two classes, and otherwise of a MultiClassHead.
struct ClassifierOptions {
  std::optional<int64_t> n_classes = std::nullopt;  ///< Unset: the size of the vocabulary, or else 2.
  WeightColumn weight_column;
  /// The classes of string labels. Empty: labels are class ids, or with two classes any number in [0, 1].
  std::vector<std::string> label_vocabulary;
  Reduction loss_reduction = Reduction::kSumOverBatchSize;
  metrics::SummationMethod auc_summation_method = metrics::SummationMethod::kInterpolation;
};

/// Of a RegressionHead.
struct RegressorOptions {
  int64_t label_dimension = 1;
  WeightColumn weight_column;
  Reduction loss_reduction = Reduction::kSumOverBatchSize;
  /// Both or neither: the model learns (label - mean) / stddev, and gives all results in the label's own units.
  std::vector<double> label_mean;
  std::vector<double> label_stddev;
};

struct LinearOptions {
  FeatureColumns feature_columns;
  Optimizer optimizer = Ftrl({.learning_rate = 0.2});
  Combiner sparse_combiner = Combiner::kSum;
  /// Not in TF: one for each logit, such as the log odds of a rare class, which would take long to learn. Ftrl wipes
  /// it.
  std::vector<double> initial_bias;
};

struct DNNOptions {
  std::vector<int64_t> hidden_units;
  FeatureColumns feature_columns;  ///< Dense ones: wrap a categorical column in an embedding or indicator column.
  Optimizer optimizer = Adagrad();
  Activation activation_fn = relu;  ///< Unset: none.
  double dropout = 0;               ///< The share of each hidden layer's outputs that a training step drops.
  bool batch_norm = false;          ///< After each hidden layer's activation and dropout.
};

/// Wide & Deep: the sum of a linear model and a network, each with its own optimizer. Either may have no columns.
struct DNNLinearCombinedOptions {
  FeatureColumns linear_feature_columns;
  Optimizer linear_optimizer = Ftrl({.learning_rate = 0.005});
  FeatureColumns dnn_feature_columns;
  Optimizer dnn_optimizer = Adagrad();
  std::vector<int64_t> dnn_hidden_units;
  Activation dnn_activation_fn = relu;
  double dnn_dropout = 0;
  bool batch_norm = false;
  Combiner linear_sparse_combiner = Combiner::kSum;
  /// Not in TF. Until this global step the linear part trains alone. The network then starts from an output of zero,
  /// and learns what is left. So keeping the best checkpoint gives a plain linear model wherever that is the better
  /// one.
  int64_t dnn_start_step = 0;
  std::vector<double> initial_bias;  ///< Of the linear part, as in LinearOptions.
};

/// A model that ignores the features, and so gives the score to beat. Its one variable is "baseline/bias".
struct BaselineOptions {
  Optimizer optimizer = Ftrl({.learning_rate = 0.3});
};

struct LinearEstimator : Estimator {
  LinearEstimator(const AnyHead& head, const LinearOptions& model, const EstimatorOptions& options = {});
};

struct LinearClassifier : Estimator {
  explicit LinearClassifier(const LinearOptions& model, const ClassifierOptions& head = {},
                            const EstimatorOptions& options = {});
};

struct LinearRegressor : Estimator {
  explicit LinearRegressor(const LinearOptions& model, const RegressorOptions& head = {},
                           const EstimatorOptions& options = {});
};

struct DNNEstimator : Estimator {
  DNNEstimator(const AnyHead& head, const DNNOptions& model, const EstimatorOptions& options = {});
};

struct DNNClassifier : Estimator {
  explicit DNNClassifier(const DNNOptions& model, const ClassifierOptions& head = {},
                         const EstimatorOptions& options = {});
};

struct DNNRegressor : Estimator {
  explicit DNNRegressor(const DNNOptions& model, const RegressorOptions& head = {},
                        const EstimatorOptions& options = {});
};

struct DNNLinearCombinedEstimator : Estimator {
  DNNLinearCombinedEstimator(const AnyHead& head, const DNNLinearCombinedOptions& model,
                             const EstimatorOptions& options = {});
};

struct DNNLinearCombinedClassifier : Estimator {
  explicit DNNLinearCombinedClassifier(const DNNLinearCombinedOptions& model, const ClassifierOptions& head = {},
                                       const EstimatorOptions& options = {});
};

struct DNNLinearCombinedRegressor : Estimator {
  explicit DNNLinearCombinedRegressor(const DNNLinearCombinedOptions& model, const RegressorOptions& head = {},
                                      const EstimatorOptions& options = {});
};

struct BaselineEstimator : Estimator {
  explicit BaselineEstimator(const AnyHead& head, const BaselineOptions& model = {},
                             const EstimatorOptions& options = {});
};

struct BaselineClassifier : Estimator {
  explicit BaselineClassifier(const BaselineOptions& model = {}, const ClassifierOptions& head = {},
                              const EstimatorOptions& options = {});
};

struct BaselineRegressor : Estimator {
  explicit BaselineRegressor(const BaselineOptions& model = {}, const RegressorOptions& head = {},
                             const EstimatorOptions& options = {});
};

}  // namespace reckon
