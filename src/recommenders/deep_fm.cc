#include "reckon/columns/input_layer.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "recommenders/common.h"
#include "recommenders/inputs.h"

namespace reckon {
namespace recommenders {
namespace {

constexpr double kFactorStddev = 0.01;

ColumnRoles checked_roles(const DeepFMOptions& options) {
  check_hidden_layers(options);
  return {
      options.feature_columns,
      {.embedding_dimension = options.embedding_dimension, .embeds_one_hots = true, .initial_stddev = kFactorStddev}};
}

// The matrix of zeros and ones that adds up embeddings which lie side by side, each padded to `dimension`.
Tensor adding_matrix(const FeatureColumns& embeddings, int64_t dimension) {
  std::vector<int64_t> places;
  for (const FeatureColumn& column : embeddings) {
    for (int64_t i = 0; i < *column.width(); ++i) places.push_back(i);
  }
  return one_hot(constant(places), dimension);
}

// The sum of v ⊙ w over all pairs of the columns' vectors is ((Σ v)² − Σ v²) / 2, which takes linear time. A number's
// vector is a learned one, times that number.
Tensor pairwise_products(const Inputs& inputs, const ColumnRoles& roles) {
  Tensors sums, squares;
  const auto add_vectors = [&](const Tensor& values, const Tensor& matrix) {
    sums.push_back(matmul(values, matrix));
    squares.push_back(matmul(square(values), square(matrix)));
  };
  if (inputs.embeddings.defined()) {
    add_vectors(inputs.embeddings, adding_matrix(roles.embeddings, roles.widest_embedding));
  }
  if (inputs.numbers.defined()) {
    add_vectors(inputs.numbers, get_variable("number_weights", {inputs.numbers.shape()[1], roles.widest_embedding},
                                             {.initializer = random_normal_initializer({.stddev = kFactorStddev})}));
  }
  return (square(add_n(sums)) - add_n(squares)) * 0.5;
}

// One logit starts as the plain sum of a factorization machine. Several must start apart.
Tensor machine_logits(const Inputs& inputs, const ColumnRoles& roles, int64_t units) {
  const VariableScope scope("fm");
  const Initializer start = units == 1 ? ones_initializer() : random_normal_initializer({.stddev = 1});
  return layers::dense(pairwise_products(inputs, roles), units,
                       {.use_bias = false, .kernel_initializer = start, .name = "logits"});
}

Network build_deep_fm(const Nest& features, Mode mode, int64_t units, const DeepFMOptions& options) {
  const ColumnRoles roles = checked_roles(options);
  Tensors terms;
  const Inputs inputs = [&] {
    const VariableScope scope("dnn");
    Inputs made(features, mode, roles, options.standardize);
    terms.push_back(layers::dense(hidden_layers(made.all, mode, options), units, {.name = "logits"}));
    terms.push_back(machine_logits(made, roles, units));
    return made;
  }();

  const VariableScope scope("linear");
  if (!roles.categories.empty()) terms.push_back(linear_model(features, roles.categories, {.units = units}));
  if (inputs.numbers.defined()) {
    terms.push_back(layers::dense(inputs.numbers, units,
                                  {.use_bias = false, .kernel_initializer = zeros_initializer(), .name = "numbers"}));
  }
  return trained_by(options.optimizer, add_n(terms), inputs.updates);
}

ModelFn checked_model_fn(const AnyHead& head, const DeepFMOptions& options) {
  checked_roles(options);
  return with_head(head, options);
}

}  // namespace
}  // namespace recommenders

AdagradOptions recommender_adagrad_options() { return {.learning_rate = 0.05, .initial_accumulator_value = 1e-5}; }

Network build_network(const Nest& features, Mode mode, int64_t units, const DeepFMOptions& options) {
  return recommenders::build_deep_fm(features, mode, units, options);
}

DeepFMEstimator::DeepFMEstimator(const AnyHead& head, const DeepFMOptions& model, const EstimatorOptions& options)
    : Estimator(recommenders::checked_model_fn(head, model), options) {}

}  // namespace reckon
