// All six models are one model function: Wide & Deep, with either half left out.
#include "reckon/models/models.h"

#include "base/messages.h"
#include "columns/column_list.h"
#include "models/head.h"
#include "reckon/columns/input_layer.h"
#include "reckon/nn/summary.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/control.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

struct Halves {
  std::optional<LinearOptions> linear;
  std::optional<DNNOptions> dnn;
};

void summarize_layer(const std::string& name, const Tensor& outputs) {
  const NameScope scope(name);
  summary::scalar("fraction_of_zero_values", zero_fraction({outputs}));
  summary::histogram("activation", outputs);
}

Tensor dnn_logits(const Nest& features, const DNNOptions& options, int64_t units, Mode mode) {
  const VariableScope scope("dnn");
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
  Tensor logits = layers::dense(net, units, {.name = "logits"});
  summarize_layer("logits", logits);
  return logits;
}

Variables trainable_in(std::string_view scope) {
  Variables variables = trainable_variables();
  std::erase_if(variables, [&](const Variable& variable) { return !variable.name().starts_with(scope); });
  return variables;
}

Tensor linear_logits(const Nest& features, const LinearOptions& options, int64_t units) {
  Tensor logits = [&] {
    const VariableScope scope("linear");
    return linear_model(features, options.feature_columns, {units, options.sparse_combiner});
  }();
  const Variables variables = trainable_in("linear/");  // The bias is made last.
  if (units == 1) {
    summary::scalar("bias", variables.back());
  } else {
    summary::histogram("bias", variables.back());
  }
  summary::scalar("fraction_of_zero_weights", zero_fraction({variables.begin(), variables.end() - 1}));
  return logits;
}

// As in TF, the global step is the first optimizer's counter, and a second one keeps its own.
Tensor train_op(const Halves& model, const Tensor& loss) {
  std::vector<Gradient> dnn, linear;
  for (Gradient& gradient : variable_gradients(loss, trainable_variables())) {
    (gradient.variable.name().starts_with("dnn/") ? dnn : linear).push_back(std::move(gradient));
  }
  Tensors ops;
  if (model.dnn) ops.push_back(model.dnn->optimizer.apply_gradients(dnn, global_step()));
  if (model.linear) {
    ops.push_back(
        model.linear->optimizer.apply_gradients(linear, model.dnn ? std::nullopt : std::optional(global_step())));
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

ModelFn make_model_fn(const Halves& model, const std::shared_ptr<const Head>& head) {
  if (model.linear) sorted_columns(model.linear->feature_columns, "A linear model");
  if (model.dnn) check(*model.dnn);
  return [=](const Nest& features, const Nest& labels, Mode mode, const HParams&) {
    Tensors terms;
    if (model.dnn) terms.push_back(dnn_logits(features, *model.dnn, head->logits_dimension(), mode));
    if (model.linear) terms.push_back(linear_logits(features, *model.linear, head->logits_dimension()));
    if (model.dnn && model.linear) summarize_layer("linear", terms.back());
    return head->create_estimator_spec(features, labels, mode, add_n(terms),
                                       [&](const Tensor& loss) { return train_op(model, loss); });
  };
}

Halves split(const DNNLinearCombinedOptions& options) {
  Halves model;
  if (!options.linear_feature_columns.empty()) {
    model.linear = {options.linear_feature_columns, options.linear_optimizer, options.linear_sparse_combiner};
  }
  if (!options.dnn_feature_columns.empty()) {
    if (options.dnn_hidden_units.empty()) {
      fail("There are dnn_feature_columns and no dnn_hidden_units. List the layers' widths.");
    }
    model.dnn = {options.dnn_hidden_units,  options.dnn_feature_columns, options.dnn_optimizer,
                 options.dnn_activation_fn, options.dnn_dropout,         options.batch_norm};
  }
  if (!model.linear && !model.dnn) fail("A combined model needs linear_feature_columns, dnn_feature_columns or both.");
  return model;
}

}  // namespace

LinearClassifier::LinearClassifier(const LinearOptions& model, const ClassifierOptions& head,
                                   const EstimatorOptions& options)
    : Estimator(make_model_fn({.linear = model}, make_head(head)), options) {}

LinearRegressor::LinearRegressor(const LinearOptions& model, const RegressorOptions& head,
                                 const EstimatorOptions& options)
    : Estimator(make_model_fn({.linear = model}, make_head(head)), options) {}

DNNClassifier::DNNClassifier(const DNNOptions& model, const ClassifierOptions& head, const EstimatorOptions& options)
    : Estimator(make_model_fn({.dnn = model}, make_head(head)), options) {}

DNNRegressor::DNNRegressor(const DNNOptions& model, const RegressorOptions& head, const EstimatorOptions& options)
    : Estimator(make_model_fn({.dnn = model}, make_head(head)), options) {}

DNNLinearCombinedClassifier::DNNLinearCombinedClassifier(const DNNLinearCombinedOptions& model,
                                                         const ClassifierOptions& head, const EstimatorOptions& options)
    : Estimator(make_model_fn(split(model), make_head(head)), options) {}

DNNLinearCombinedRegressor::DNNLinearCombinedRegressor(const DNNLinearCombinedOptions& model,
                                                       const RegressorOptions& head, const EstimatorOptions& options)
    : Estimator(make_model_fn(split(model), make_head(head)), options) {}

}  // namespace reckon
