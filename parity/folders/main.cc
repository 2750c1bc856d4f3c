// `reckon_folders MODEL FOLDER STEP` trains one of the models below up to that step, and prints its metrics as JSON.
// They are those that a job cannot describe, and parity/test_migration_in_code.py has each in TensorFlow.
#include <iomanip>
#include <iostream>

#include "reckon/reckon.h"

namespace reckon::parity {
namespace {

Nest one_batch() {
  const Nest features = {{"x", constant(std::vector<float>{0.5, -1, 2, 0.25, -0.75, 1.5}, {3, 2})},
                         {"a", constant(std::vector<int64_t>{4, 0, 4})},
                         {"b", constant(std::vector<int64_t>{1, 2, 0})}};
  return Nest::tuple({features, constant(std::vector<float>{1, 0, 1}, {3, 1})});
}

// Each optimizer has a table and a layer of its own. The rows in use change from step to step.
Estimator custom(const std::vector<Optimizer>& optimizers, const std::string& folder) {
  const auto model_fn = [=](const Nest& features, const Nest& labels, Mode mode) {
    const Tensor ids = floor_mod(features.at("a").tensor() + global_step().read(), int64_t{5});
    Tensors losses, updates;
    for (const Optimizer& optimizer : optimizers) {
      const std::string name = "net" + std::to_string(losses.size());
      const Tensor hidden = get_variable(name + "/table", {5, 2}).gather_rows(ids) + features.at("x").tensor();
      losses.push_back(reduce_mean(square(layers::dense(tanh(hidden), 1, {.name = name}) - labels.tensor())));
      if (mode == Mode::kTrain) updates.push_back(optimizer.minimize(losses.back()));
    }
    const Tensor loss = add_n(losses);
    const ControlDependencies after(updates);
    return EstimatorSpec{.loss = loss, .train_op = global_step().assign_add(1)};
  };
  return Estimator(model_fn, {folder});
}

Estimator make_model(const std::string& name, const std::string& folder) {
  const FeatureColumns ids = {categorical_column_with_identity("b", 5), categorical_column_with_identity("a", 5)};
  if (name == "v1_optimizers") {
    return custom(
        {v1::GradientDescentOptimizer({0.1}), v1::MomentumOptimizer({exponential_decay(0.1, 1, 0.8), 0.8}),
         v1::MomentumOptimizer({0.1, 0.8, "Nesterov", true}), v1::AdagradOptimizer({0.1}),
         v1::FtrlOptimizer({.learning_rate = 0.5, .l1_regularization_strength = 0.01}), v1::RMSPropOptimizer({0.05}),
         v1::RMSPropOptimizer({0.05, 0.8, 0.5}), v1::AdamOptimizer({0.05}), v1::AdamOptimizer({0.05, 0.5, 0.9})},
        folder);
  }
  if (name == "keras_optimizers") {
    return custom({SGD({0.1}), SGD({0.1, 0.8}), Adagrad({0.1}), Ftrl({0.5}), RMSprop({0.05}), Adam({0.05}),
                   Adam({0.05, 0.5, 0.9})},
                  folder);
  }
  if (name == "v1_baseline") return v1::BaselineClassifier({v1::AdamOptimizer({0.1})}, {}, {folder});
  if (name == "v1_shared") {
    const FeatureColumns columns = v1::shared_embedding_columns(ids, 2);
    return v1::DNNLinearCombinedRegressor(
        {.linear_feature_columns = columns, .dnn_feature_columns = columns, .dnn_hidden_units = {4}}, {}, {folder});
  }
  if (name == "v2_shared") return DNNRegressor({{}, shared_embedding_columns(ids, 2)}, {}, {folder});
  if (name == "iris") {
    return v1::DNNClassifier({{10, 20, 10}, {numeric_column("x", {.shape = {4}})}}, {.n_classes = 3}, {folder});
  }
  throw InvalidArgument("There is no model " + name);
}

Dataset iris_rows(const std::string& path) {
  return csv_dataset(path, {.fields = {{.name = "x", .sources = {"a", "b", "c", "d"}}, {"species", DType::kInt64}},
                            .label = "species",
                            .names = {"a", "b", "c", "d", "species"},
                            .skip_rows = 1});
}

}  // namespace
}  // namespace reckon::parity

int main(int argc, char** argv) try {
  using namespace reckon;  // NOLINT(google-build-using-namespace)
  if (argc != 4) throw InvalidArgument("usage: reckon_folders MODEL FOLDER STEP");
  const Estimator model = parity::make_model(argv[1], argv[2]);
  InputFn input = parity::one_batch;
  if (argv[1] == std::string("iris")) input = [] { return parity::iris_rows("iris_test.csv").repeat().batch(30); };
  model.train(input, {.max_steps = std::stoll(argv[3])});
  const EvaluateResult result = model.evaluate(input, {.steps = 1});
  std::cout << std::setprecision(9) << R"({"global_step": )" << result.global_step;
  for (const auto& [name, value] : result.metrics) {
    std::cout << ", " << std::quoted(name) << ": " << std::showpoint << value;
  }
  std::cout << "}\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
