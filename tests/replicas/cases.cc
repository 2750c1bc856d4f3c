#include "replicas/cases.h"

#include <cmath>

#include "support/tensors.h"

namespace reckon {
namespace {

FeatureColumns mixed_columns() {
  return {categorical_column_with_identity("id", 20), embedding_column(categorical_column_with_identity("tags", 30), 4),
          numeric_column("x", {.shape = {3}})};
}

// The discriminator is linear in its data, so the penalty does not depend on where a replica happens to measure it.
ModelFn adversaries(const gan::TrainSteps& steps) {
  const ModelFn game = gan_model_fn(
      {.generator_fn = [](const Nest& inputs, Mode) { return layers::dense(one_hot(inputs.at("id"), 20), 3); },
       .discriminator_fn = [](const Tensor& data, const Nest& inputs,
                              Mode) { return reduce_sum(data * layers::dense(one_hot(inputs.at("id"), 20), 3), {1}); },
       .loss = gan::wasserstein_loss({.gradient_penalty_weight = 1}),
       .generator_optimizer = Momentum({.learning_rate = 0.1}),
       .discriminator_optimizer = Adagrad({.learning_rate = 0.1}),
       .train_steps = steps});
  return [=](const Nest& features, const Nest&, Mode mode) { return game(features, features.at("x"), mode); };
}

ModelFn wide_and_deep(const Optimizer& optimizer, Reduction reduction) {
  const FeatureColumn id = categorical_column_with_identity("id", 20),
                      word = categorical_column_with_hash_bucket("word", 11),
                      tags = categorical_column_with_identity("tags", 30);
  const DNNLinearCombinedOptions model{
      .linear_feature_columns = {id, word, tags, numeric_column("x", {.shape = {3}})},
      .linear_optimizer = optimizer,
      .dnn_feature_columns = {embedding_column(tags, 4), embedding_column(word, 2), indicator_column(id)},
      .dnn_optimizer = optimizer,
      .dnn_hidden_units = {5}};
  return DNNLinearCombinedClassifier(model, {.weight_column = "weight", .loss_reduction = reduction}).model_fn();
}

// What a custom model has before its loss.
struct Outputs {
  Outputs(const Nest& features, const Nest& labels)
      : x(features.at("x")),
        ids(features.at("id")),
        weights(features.at("weight")),
        table(get_variable("table", {20, 3})),
        rows(table.gather_rows(ids)),
        outputs(squeeze(layers::dense(tanh(x + rows), 1, {.kernel_regularizer = l2_regularizer(0.3)}), {1})),
        errors(square(outputs - cast(labels, DType::kFloat32))) {}

  Tensor x, ids, weights;
  Variable table;
  Tensor rows, outputs, errors;
};

Tensor descend(const Outputs&, const Tensor& loss) {
  return Momentum({.learning_rate = 0.02}).minimize(loss, global_step());
}

using LossOf = Tensor (*)(const Outputs&);
using StepOf = Tensor (*)(const Outputs&, const Tensor& loss);

ModelFn custom(LossOf loss_of, StepOf step_of = descend) {
  return [=](const Nest& features, const Nest& labels, Mode mode) {
    const Outputs net(features, labels);
    EstimatorSpec spec{.predictions = net.outputs, .loss = loss_of(net)};
    if (mode == Mode::kTrain) spec.train_op = step_of(net, spec.loss);
    spec.eval_metric_ops = {{"error", metrics::mean(net.errors, {net.weights})},
                            {"total", metrics::sum(net.errors)},
                            {"batch_loss", metrics::mean(spec.loss)}};
    return spec;
  };
}

Tensor mean_error(const Outputs& net) { return reduce_mean(net.errors); }

Tensor clipped_step(const Outputs&, const Tensor& loss) {
  return SGD({.learning_rate = 0.5})
      .apply_gradients(clip_by_global_norm(Optimizer::compute_gradients(loss), 0.1), global_step());
}

Tensor squashed_step(const Outputs&, const Tensor& loss) {
  Tensors updates{global_step().assign_add(1)};
  for (const Variable& variable : trainable_variables()) {
    updates.push_back(variable.assign_sub(0.05 * tanh(20 * gradients(loss, {variable})[0])));
  }
  return group(updates);
}

Tensor scattered_step(const Outputs& net, const Tensor& loss) {
  return group({net.table.scatter_sub(net.ids, gradients(loss, {net.rows})[0]), global_step().assign_add(1)});
}

Tensor counting_step(const Outputs& net, const Tensor& loss) {
  const auto state = [](const std::string& name, const Tensor& initial) {
    return Variable(initial, {name, VariableRole::kState});
  };
  const Variable average = state("average", zeros({3})), seen = state("seen", zeros({}, DType::kInt64)),
                 total = state("total", zeros({3}));
  return group({descend(net, loss), average.assign(0.5 * average.read() + 0.5 * reduce_mean(net.x, {{0}})),
                seen.assign_add(dimension(net.x, 0)), total.assign_add(reduce_sum(net.x, {{0}}))});
}

Tensor step_in_a_branch(const Outputs& net, const Tensor& loss) {
  const Variable step = global_step();
  return cond(
      equal(floor_mod(step.read(), 2), 0), [&] { return Nest(descend(net, loss)); },
      [&] { return Nest(step.assign_add(1)); });
}

// The penalty is on the slope for each example's input.
Tensor smoothed_error(const Outputs& net) {
  return mean_error(net) + reduce_sum(square(gradients(mean_error(net), {net.x})[0]));
}

}  // namespace

Dataset case_rows() {
  const auto whole = [](int64_t count, uint64_t seed, double limit) {
    const EagerScope eager;
    return cast(seeded({count}, seed, DType::kFloat32, 0, limit), DType::kInt64);
  };
  std::vector<std::string> words;
  std::vector<int64_t> splits{0};
  for (const int64_t draw : ints(whole(kCaseRows, 1, 12))) {
    words.emplace_back(1 + draw % 4, static_cast<char>('a' + draw));
    splits.push_back(splits.back() + draw % 3);
  }
  const Nest features{{"x", seeded({kCaseRows, 3}, 2)},
                      {"id", whole(kCaseRows, 3, 20)},
                      {"word", constant(words)},
                      {"tags", RaggedTensor{whole(splits.back(), 4, 30), constant(splits)}},
                      {"weight", constant(floats(whole(kCaseRows, 5, 3)))}};
  return Dataset::from_tensor_slices(Nest::tuple({features, whole(kCaseRows, 6, 2)}));
}

std::map<std::string, ModelFn> replica_cases() {
  return {
      {"sgd", wide_and_deep(SGD({.learning_rate = 0.3}), Reduction::kSumOverBatchSize)},
      {"momentum", wide_and_deep(Momentum({.learning_rate = 0.01}), Reduction::kSum)},
      {"adagrad", wide_and_deep(Adagrad({.learning_rate = 0.3}), Reduction::kMean)},
      {"ftrl", wide_and_deep(Ftrl({.learning_rate = 0.3, .l1_regularization_strength = 0.01}), Reduction::kSum)},
      {"rmsprop", wide_and_deep(RMSprop({.learning_rate = 0.01}), Reduction::kSumByNonzeroWeights)},
      {"adam", wide_and_deep(Adam({.learning_rate = 0.01}), Reduction::kSumOverBatchSize)},
      {"lazy_adam", wide_and_deep(LazyAdam({.learning_rate = 0.01}), Reduction::kSum)},
      {"sum_with_penalty",
       custom([](const Outputs& net) { return 0.5 * reduce_sum(net.errors) + losses::get_regularization_loss(); })},
      {"three_kinds_of_term", custom([](const Outputs& net) {
         return reduce_sum(net.errors * net.weights) / (reduce_sum(net.weights) + 1e-9) -
                0.1 * reduce_mean(net.outputs) + 0.01 * reduce_sum(square(net.rows));
       })},
      {"divided_before_summed", custom([](const Outputs& net) {
         return reduce_sum(net.errors / cast(dimension(net.errors, 0), DType::kFloat32));
       })},
      {"smoothed", custom(smoothed_error)},
      {"clipped", custom(mean_error, clipped_step)},
      {"own_update", custom(mean_error, squashed_step)},
      {"own_sparse_update", custom(mean_error, scattered_step)},
      {"own_state", custom(mean_error, counting_step)},
      {"deep_fm", DeepFMClassifier({{5}, mixed_columns(), SGD({.learning_rate = 0.1})}).model_fn()},
      {"dcn", DCNRegressor({{5}, mixed_columns(), Adagrad({.learning_rate = 0.03})}).model_fn()},
      {"gan", adversaries({.generator = 1, .discriminator = 2})},
      {"joint_gan", adversaries({.generator = 2, .discriminator = 1, .jointly = true})},
      {"branch", custom(mean_error, step_in_a_branch)},
  };
}

testing::AssertionResult end_alike(const std::string& folder, const std::string& other, double tolerance) {
  const auto variables = list_variables(folder);
  if (variables.size() != list_variables(other).size()) return testing::AssertionFailure() << "other variables";
  for (const auto& [name, type] : variables) {
    const auto a = load_variable(folder, name).to_vector<double>(), b = load_variable(other, name).to_vector<double>();
    for (size_t i = 0; i < a.size(); ++i) {
      if (std::abs(a[i] - b.at(i)) <= tolerance * std::max(1.0, std::abs(a[i]))) continue;
      return testing::AssertionFailure() << name << '[' << i << "] is " << a[i] << " and " << b[i];
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace reckon
