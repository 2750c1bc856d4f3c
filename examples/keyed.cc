// Who will buy? There are a million customers, and memory for a few thousand. A hashed table makes them share its rows.
// A keyed one of the same size gives its rows to those who come often, and nothing to the rest.
#include <reckon/reckon.h>

#include "support/example.h"

namespace rk = reckon;

constexpr int64_t kDimension = 16, kBuckets = 2000;

// A few customers make most of the visits, and each has a taste of their own.
rk::InputFn visits(int64_t count, uint64_t seed) {
  const rk::Tensor customers = rk::floor(rk::pow(1e6, rk::random_uniform({count}, {.seed = seed})));
  const rk::Tensor chance = rk::sigmoid(3 * rk::sin(customers * 7));
  const rk::Tensor bought = rk::less(rk::random_uniform({count}, {.seed = seed + 1}), chance);
  return rk::numpy_input_fn({{"customer", rk::cast(customers, rk::DType::kInt64)}},
                            rk::cast(bought, rk::DType::kInt64));
}

rk::DNNClassifier model(const rk::FeatureColumn& customer, const std::string& folder) {
  const auto initializer = rk::truncated_normal_initializer({.stddev = 0.01});
  return rk::DNNClassifier(
      {.hidden_units = {16},
       .feature_columns = {rk::embedding_column(customer, kDimension, {.initializer = initializer})},
       .optimizer = rk::Adagrad({.learning_rate = 0.3})},
      {}, {.model_dir = folder, .config = {.tf_random_seed = 1}});
}

int main() {
  constexpr int64_t kBytes = kBuckets * kDimension * 4 * 2;  // The rows, and Adagrad's sums.
  const auto hashed =
      model(rk::categorical_column_with_hash_bucket("customer", kBuckets, {rk::DType::kInt64}), "hashed");
  const auto keyed = model(
      rk::categorical_column_with_keys("customer", {.dtype = rk::DType::kInt64, .min_count = 2, .max_bytes = kBytes}),
      "keyed");

  const rk::InputFn past = visits(200'000, 1), future = visits(20'000, 3);
  hashed.train(past);
  keyed.train(past);
  const double baseline = hashed.evaluate(future).at("auc");
  expect("AUC with hash buckets", baseline, 0.6, 1);
  expect("AUC with keys", keyed.evaluate(future).at("auc"), baseline + 0.01, 1);

  const rk::Tensor keys = rk::load_variable(
      keyed.model_dir(), "dnn/input_from_feature_columns/input_layer/customer_embedding/embedding_weights_keys");
  expect("customers with a row", static_cast<double>(keys.shape()[0]), 1500, kBuckets);
}
