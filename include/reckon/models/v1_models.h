// The ready-made models with the defaults of tf.compat.v1.estimator: v1's optimizers and rates, a loss that is summed
// over the batch, and areas under curves by trapezoids. The models themselves are those of models.h, as are the fields.
//
//   v1::DNNClassifier iris({.hidden_units = {10, 20, 10}, .feature_columns = columns}, {.n_classes = 3}, {"iris"});
#pragma once

#include "reckon/models/models.h"
#include "reckon/nn/v1_optimizers.h"

namespace reckon::v1 {

struct ClassifierOptions {
  std::optional<int64_t> n_classes = std::nullopt;
  WeightColumn weight_column;
  std::vector<std::string> label_vocabulary;
  Reduction loss_reduction = Reduction::kSum;

  operator reckon::ClassifierOptions() const {
    return {n_classes, weight_column, label_vocabulary, loss_reduction, metrics::SummationMethod::kTrapezoidal};
  }
};

struct RegressorOptions {
  int64_t label_dimension = 1;
  WeightColumn weight_column;
  Reduction loss_reduction = Reduction::kSum;

  operator reckon::RegressorOptions() const { return {label_dimension, weight_column, loss_reduction}; }
};

struct LinearOptions {
  FeatureColumns feature_columns;
  Optimizer optimizer = FtrlOptimizer({.learning_rate = 0.2});
  Combiner sparse_combiner = Combiner::kSum;

  operator reckon::LinearOptions() const { return {feature_columns, optimizer, sparse_combiner}; }
};

struct DNNOptions {
  std::vector<int64_t> hidden_units;
  FeatureColumns feature_columns;
  Optimizer optimizer = AdagradOptimizer({.learning_rate = 0.05});
  Activation activation_fn = relu;
  double dropout = 0;
  bool batch_norm = false;

  operator reckon::DNNOptions() const {
    return {hidden_units, feature_columns, optimizer, activation_fn, dropout, batch_norm};
  }
};

struct DNNLinearCombinedOptions {
  FeatureColumns linear_feature_columns;
  Optimizer linear_optimizer = FtrlOptimizer({.learning_rate = 0.005});
  FeatureColumns dnn_feature_columns;
  Optimizer dnn_optimizer = AdagradOptimizer({.learning_rate = 0.001});
  std::vector<int64_t> dnn_hidden_units;
  Activation dnn_activation_fn = relu;
  double dnn_dropout = 0;
  bool batch_norm = false;
  Combiner linear_sparse_combiner = Combiner::kSum;

  operator reckon::DNNLinearCombinedOptions() const {
    return {linear_feature_columns, linear_optimizer, dnn_feature_columns, dnn_optimizer,         dnn_hidden_units,
            dnn_activation_fn,      dnn_dropout,      batch_norm,          linear_sparse_combiner};
  }
};

struct BaselineOptions {
  Optimizer optimizer = FtrlOptimizer({.learning_rate = 0.3});

  operator reckon::BaselineOptions() const { return {optimizer}; }
};

template <class Model, class ModelOptions, class HeadOptions>
struct WithDefaults : Model {
  explicit WithDefaults(const ModelOptions& model = {}, const HeadOptions& head = {},
                        const EstimatorOptions& options = {})
      : Model(model, head, options) {}
};

using LinearClassifier = WithDefaults<reckon::LinearClassifier, LinearOptions, ClassifierOptions>;
using LinearRegressor = WithDefaults<reckon::LinearRegressor, LinearOptions, RegressorOptions>;
using DNNClassifier = WithDefaults<reckon::DNNClassifier, DNNOptions, ClassifierOptions>;
using DNNRegressor = WithDefaults<reckon::DNNRegressor, DNNOptions, RegressorOptions>;
using DNNLinearCombinedClassifier =
    WithDefaults<reckon::DNNLinearCombinedClassifier, DNNLinearCombinedOptions, ClassifierOptions>;
using DNNLinearCombinedRegressor =
    WithDefaults<reckon::DNNLinearCombinedRegressor, DNNLinearCombinedOptions, RegressorOptions>;
using BaselineClassifier = WithDefaults<reckon::BaselineClassifier, BaselineOptions, ClassifierOptions>;
using BaselineRegressor = WithDefaults<reckon::BaselineRegressor, BaselineOptions, RegressorOptions>;

}  // namespace reckon::v1
