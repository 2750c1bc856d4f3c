// The linear, deep and combined models are one model function: Wide & Deep, with either half left out.
#include "reckon/models/models.h"

#include <algorithm>

#include "base/messages.h"
#include "columns/column_list.h"
#include "nn/optimizer_recipe.h"
#include "reckon/columns/input_layer.h"
#include "reckon/models/network.h"
#include "reckon/nn/summary.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/control.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

struct Halves {
  std::optional<LinearOptions> linear;
  std::optional<DNNOptions> dnn;
  ReadyMadeSlots slots;
  int64_t dnn_start_step = 0;
};

// In TF 1 every variable of these models is partitioned, if only in one part, and its slots bear a trace of that.
Halves only(const LinearOptions& linear) { return {.linear = linear, .slots = {"part_0/", "linear/head/"}}; }
Halves only(const DNNOptions& dnn) { return {.dnn = dnn, .slots = {"t_0/", "dnn/head/"}}; }

void summarize_layer(const std::string& name, const Tensor& outputs) {
  const NameScope scope(name);
  summary::scalar("fraction_of_zero_values", zero_fraction({outputs}));
  summary::histogram("activation", outputs);
}

Tensor deep_logits(const Nest& features, const DNNOptions& options, int64_t units, Mode mode, int64_t start_step) {
  Tensor net = [&] {
    const VariableScope input_scope("input_from_feature_columns");
    return input_layer(features, options.feature_columns);
  }();
  for (size_t i = 0; i < options.hidden_units.size(); ++i) {
    const std::string name = fmt::format("hiddenlayer_{}", i);
    net = layers::dense(net, options.hidden_units[i], {.activation = options.activation_fn, .name = name});
    if (mode == Mode::kTrain) net = dropout(net, options.dropout);
    if (options.batch_norm) {
      net = layers::batch_normalization(
          net, {.momentum = 0.999, .training = mode == Mode::kTrain, .name = fmt::format("{}/batchnorm_{}", name, i)});
    }
    summarize_layer(name, net);
  }
  const Initializer initializer = start_step > 0 ? zeros_initializer() : glorot_uniform_initializer();
  Tensor logits = layers::dense(net, units, {.kernel_initializer = initializer, .name = "logits"});
  // Without a gradient the last layer stays zero, so only training needs to look at the step.
  if (start_step > 0 && mode == Mode::kTrain) {
    logits = logits * cast(greater_equal(global_step().read(), start_step), logits.dtype());
  }
  summarize_layer("logits", logits);
  return logits;
}

Tensor linear_logits(const Nest& features, const LinearOptions& options, int64_t units) {
  const int64_t older = std::ssize(trainable_variables());
  Tensor logits = [&] {
    const VariableScope scope("linear");
    return linear_model(
        features, options.feature_columns,
        {.units = units, .sparse_combiner = options.sparse_combiner, .initial_bias = options.initial_bias});
  }();
  Variables variables = trainable_variables();  // The bias is made last.
  variables.erase(variables.begin(), variables.begin() + older);
  if (variables.empty()) return logits;  // They are reused, and have their summaries.
  if (units == 1) {
    summary::scalar("bias", variables.back());
  } else {
    summary::histogram("bias", variables.back());
  }
  summary::scalar("fraction_of_zero_weights", zero_fraction({variables.begin(), variables.end() - 1}));
  return logits;
}

// As in TF, the global step is the first optimizer's counter, and a second one keeps its own.
Tensor train_op(const Halves& model, const Variables& of_dnn, const Tensor& loss) {
  std::vector<Gradient> dnn, linear;
  ReadyMadeSlots slots = model.slots;
  for (Gradient& gradient : variable_gradients(loss, trainable_variables())) {
    const std::string& name = gradient.variable.name();
    if (!name.starts_with("dnn/") && !name.starts_with("linear/")) slots.shared_tables.push_back(gradient.variable);
    const bool is_deep = std::ranges::find(of_dnn, name, &Variable::name) != of_dnn.end();
    (is_deep ? dnn : linear).push_back(std::move(gradient));
  }
  Tensors ops;
  if (model.dnn) ops.push_back(OptimizerInternals::apply_gradients(model.dnn->optimizer, dnn, global_step(), slots));
  if (model.linear) {
    const std::optional<Variable> step = model.dnn ? std::nullopt : std::optional(global_step());
    ops.push_back(OptimizerInternals::apply_gradients(model.linear->optimizer, linear, step, slots));
  }
  return group(ops);
}

void check(const DNNOptions& options) {
  sorted_dense_columns(options.feature_columns, "A DNN");
  for (const int64_t units : options.hidden_units) {
    if (units < 1) fail("A hidden layer has {} units; it needs at least 1.", units);
  }
  if (!(options.dropout >= 0 && options.dropout < 1)) {
    fail("dropout is {}; it is the share to drop, and must be in [0, 1).", options.dropout);
  }
}

void check(const Halves& model) {
  if (model.linear) sorted_columns(model.linear->feature_columns, "A linear model");
  if (model.dnn) check(*model.dnn);
}

Network build_halves(const Nest& features, Mode mode, int64_t units, const Halves& model) {
  check(model);
  Tensors terms;
  if (model.dnn) {
    const VariableScope scope("dnn");
    terms.push_back(deep_logits(features, *model.dnn, units, mode, model.dnn_start_step));
  }
  // Not all are under "dnn/": a shared embedding is at the top.
  const Variables of_dnn = model.dnn ? trainable_variables() : Variables();
  if (model.linear) terms.push_back(linear_logits(features, *model.linear, units));
  if (model.dnn && model.linear) summarize_layer("linear", terms.back());
  return {add_n(terms), [=](const Tensor& loss) { return train_op(model, of_dnn, loss); }};
}

ModelFn make_model_fn(const Halves& model, const AnyHead& head) {
  check(model);
  return [=](const Nest& features, const Nest& labels, Mode mode, const HParams&) {
    const Network network = build_halves(features, mode, head->logits_dimension(), model);
    return head->create_estimator_spec(features, mode, network.logits, labels, {.train_op_fn = network.train_op_fn});
  };
}

Halves split(const DNNLinearCombinedOptions& options) {
  Halves model{.slots = {"", "head/"}};
  if (!options.linear_feature_columns.empty()) {
    model.linear = {options.linear_feature_columns, options.linear_optimizer, options.linear_sparse_combiner,
                    options.initial_bias};
  }
  if (!options.dnn_feature_columns.empty()) {
    if (options.dnn_hidden_units.empty()) {
      fail("There are dnn_feature_columns and no dnn_hidden_units. List the layers' widths.");
    }
    model.dnn = {options.dnn_hidden_units,  options.dnn_feature_columns, options.dnn_optimizer,
                 options.dnn_activation_fn, options.dnn_dropout,         options.batch_norm};
  }
  if (!model.linear && !model.dnn) fail("A combined model needs linear_feature_columns, dnn_feature_columns or both.");
  if (options.dnn_start_step < 0) fail("dnn_start_step is {}; it cannot be negative.", options.dnn_start_step);
  if (model.linear) model.dnn_start_step = options.dnn_start_step;
  return model;
}

}  // namespace

Network build_network(const Nest& features, Mode mode, int64_t units, const LinearOptions& options) {
  return build_halves(features, mode, units, only(options));
}

Network build_network(const Nest& features, Mode mode, int64_t units, const DNNOptions& options) {
  return build_halves(features, mode, units, only(options));
}

Network build_network(const Nest& features, Mode mode, int64_t units, const DNNLinearCombinedOptions& options) {
  return build_halves(features, mode, units, split(options));
}

Tensor dnn_logits(const Nest& features, Mode mode, int64_t units, const DNNOptions& options) {
  check(options);
  return deep_logits(features, options, units, mode, /*start_step=*/0);
}

AnyHead make_head(const ClassifierOptions& options) {
  const auto& [n_classes, weight_column, vocabulary, reduction, summation] = options;
  const int64_t classes = n_classes.value_or(vocabulary.empty() ? 2 : std::ssize(vocabulary));
  if (classes != 2) return MultiClassHead(classes, {weight_column, vocabulary, reduction});
  return BinaryClassHead({.weight_column = weight_column,
                          .label_vocabulary = vocabulary,
                          .loss_reduction = reduction,
                          .auc_summation_method = summation});
}

AnyHead make_head(const RegressorOptions& options) {
  return RegressionHead({.label_dimension = options.label_dimension,
                         .weight_column = options.weight_column,
                         .loss_reduction = options.loss_reduction,
                         .label_mean = options.label_mean,
                         .label_stddev = options.label_stddev});
}

LinearEstimator::LinearEstimator(const AnyHead& head, const LinearOptions& model, const EstimatorOptions& options)
    : Estimator(make_model_fn(only(model), head), options) {}

LinearClassifier::LinearClassifier(const LinearOptions& model, const ClassifierOptions& head,
                                   const EstimatorOptions& options)
    : Estimator(make_model_fn(only(model), make_head(head)), options) {}

LinearRegressor::LinearRegressor(const LinearOptions& model, const RegressorOptions& head,
                                 const EstimatorOptions& options)
    : Estimator(make_model_fn(only(model), make_head(head)), options) {}

DNNEstimator::DNNEstimator(const AnyHead& head, const DNNOptions& model, const EstimatorOptions& options)
    : Estimator(make_model_fn(only(model), head), options) {}

DNNClassifier::DNNClassifier(const DNNOptions& model, const ClassifierOptions& head, const EstimatorOptions& options)
    : Estimator(make_model_fn(only(model), make_head(head)), options) {}

DNNRegressor::DNNRegressor(const DNNOptions& model, const RegressorOptions& head, const EstimatorOptions& options)
    : Estimator(make_model_fn(only(model), make_head(head)), options) {}

DNNLinearCombinedEstimator::DNNLinearCombinedEstimator(const AnyHead& head, const DNNLinearCombinedOptions& model,
                                                       const EstimatorOptions& options)
    : Estimator(make_model_fn(split(model), head), options) {}

DNNLinearCombinedClassifier::DNNLinearCombinedClassifier(const DNNLinearCombinedOptions& model,
                                                         const ClassifierOptions& head, const EstimatorOptions& options)
    : Estimator(make_model_fn(split(model), make_head(head)), options) {}

DNNLinearCombinedRegressor::DNNLinearCombinedRegressor(const DNNLinearCombinedOptions& model,
                                                       const RegressorOptions& head, const EstimatorOptions& options)
    : Estimator(make_model_fn(split(model), make_head(head)), options) {}

}  // namespace reckon
