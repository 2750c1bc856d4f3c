// Prices cars from the UCI automobile file, in which "?" marks a missing value, and compares the model with a baseline.
#include <reckon/reckon.h>

#include "support/example.h"

namespace rk = reckon;

// Every fourth car with a price is held out.
rk::Dataset cars(const std::string& path, bool held_out) {
  const auto parse = [](const rk::Tensor& line) {
    const rk::Tensors cells =
        rk::decode_csv(line, {"", 2500.0, 130.0, 100.0, 0.0}, {.na_value = "?", .select_cols = {2, 13, 16, 21, 25}});
    return std::pair(rk::Nest{{"make", cells[0]}, {"weight", cells[1]}, {"engine", cells[2]}, {"power", cells[3]}},
                     cells[4] / 1000);
  };
  return rk::text_line_dataset(path)
      .map(parse)
      .filter([](const rk::Nest& /*car*/, const rk::Tensor& price) { return rk::greater(price, 0); })
      .enumerate()
      .filter([=](const rk::Tensor& i, const rk::Nest& /*row*/) {
        return rk::equal(rk::equal(rk::floor_mod(i, 4), 0), held_out);
      })
      .map([](const rk::Tensor& /*i*/, const rk::Nest& row) { return row; })
      .cache();
}

rk::FeatureColumn around(const std::string& key, double middle, double spread) {
  return rk::numeric_column(key, {.normalizer_fn = [=](const rk::Tensor& x) { return (x - middle) / spread; }});
}

int main(int argc, char** argv) {
  const std::string path = data_file(argc, argv, "autos/imports-85.data");
  const auto mean_squared_error = [&](const rk::Estimator& model) {
    model.train([&] { return cars(path, false).shuffle(200).repeat().batch(32); }, {.steps = 1500});
    return model.evaluate([&] { return cars(path, true).batch(64); }).at("average_loss");
  };

  const rk::EstimatorOptions options{.model_dir = "model", .config = {.tf_random_seed = 1}};
  const rk::LinearRegressor linear(
      {.feature_columns = {around("weight", 2500, 500), around("engine", 130, 40), around("power", 100, 40),
                           rk::categorical_column_with_hash_bucket("make", 200)},
       .optimizer = rk::Adam({.learning_rate = rk::cosine_decay(0.1, 1500)})},
      {}, options);
  const rk::BaselineRegressor mean_price({.optimizer = rk::SGD({.learning_rate = 0.01})}, {},
                                         {.model_dir = "baseline"});
  expect("share of the variance explained", 1 - mean_squared_error(linear) / mean_squared_error(mean_price), 0.8, 1);
}
