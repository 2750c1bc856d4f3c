// Prices Boston's houses through an Experiment, which takes its folder from the platform if that names one, and keeps
// the best checkpoint.
#include <reckon/reckon.h>

#include "support/example.h"

namespace rk = reckon;

// Nine measurements, and the price in thousands of dollars.
rk::Dataset houses(const std::string& path) {
  return rk::text_line_dataset(path).skip(1).map([](const rk::Tensor& line) {
    const rk::Tensors cells = rk::decode_csv(line, rk::Tensors(10, rk::no_default(rk::DType::kFloat32)));
    return std::pair(rk::Nest{{"house", rk::stack({cells.begin(), cells.end() - 1})}}, cells.back());
  });
}

int main(int argc, char** argv) {
  const rk::Dataset train = houses(data_file(argc, argv, "boston/boston_train.csv")).cache();
  const auto test_input = [&] { return houses(data_file(argc, argv, "boston/boston_test.csv")).batch(50); };

  const rk::Nest all = train.batch(10'000).make_one_shot_iterator().get_next();
  const rk::MeanAndVariance usual = rk::moments(all.at(0).at("house"), 0);
  const auto standardize = [=](const rk::Tensor& x) { return (x - usual.mean) * rk::rsqrt(usual.variance); };

  rk::RunConfig config = rk::RunConfig{.tf_random_seed = 1}.with_environment();
  if (config.model_dir.empty()) config.model_dir = "model";
  const rk::DNNRegressor model(
      {.hidden_units = {32, 16},
       .feature_columns = {rk::numeric_column("house", {.shape = {9}, .normalizer_fn = standardize})},
       .optimizer = rk::Adam({.learning_rate = 0.005})},
      {}, {.config = config});

  const rk::Experiment experiment(
      model, [&] { return train.shuffle(400).repeat().batch(32); }, test_input, /*eval_steps=*/2,
      {.train_steps = 2000, .eval_every_steps = 250, .keep_best = {.metric = "average_loss"}});
  const rk::TrainAndEvaluateResult result = experiment.run();
  expect("evaluations", static_cast<double>(result.history.size()), 8, 8);
  expect("mean squared error at the end", result.evaluation.at("average_loss"), 0, 20);

  const std::string best = rk::best_checkpoints(model.model_dir()).at(0).path;
  expect("and at the best checkpoint", model.evaluate(test_input, {.checkpoint_path = best}).at("average_loss"), 0,
         result.evaluation.at("average_loss"));
}
