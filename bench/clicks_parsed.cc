// Trains the model of jobs/clicks.yaml on batches that are in memory, with ids like those of peer_wide_deep.py.
// Prints one JSON object.
#include <reckon/reckon.h>

#include <cmath>
#include <iostream>
#include <random>

namespace rk = reckon;

namespace {

constexpr int64_t kBatches = 64;
constexpr int64_t kBatchSize = 512;
constexpr int64_t kSteps = 780;
constexpr int64_t kCounts = 13;
constexpr int64_t kFields = 26;
constexpr int64_t kBuckets = 100'000;

std::string field_name(int64_t field) { return "C" + std::to_string(field + 1); }

/// Each element is a function of a uniform random number.
template <class T, class Function>
rk::Tensor draw(std::mt19937& random, int64_t width, Function function) {
  std::vector<T> elements(kBatches * kBatchSize * width);
  for (T& element : elements) element = static_cast<T>(function(std::uniform_real_distribution()(random)));
  return rk::reshape(rk::constant<T>(elements), {kBatches, kBatchSize, width});
}

rk::Nest make_batches() {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): each run is to have the same batches.
  const auto id = [](double u) { return static_cast<int64_t>(std::pow(kBuckets, std::pow(u, 1.5))) * 7919 % kBuckets; };
  rk::Nest features;
  features.set("counts", draw<float>(random, kCounts, [](double u) { return u; }));
  for (int64_t field = 0; field < kFields; ++field) features.set(field_name(field), draw<int64_t>(random, 1, id));
  return {features, draw<float>(random, 1, [](double u) { return u < 0.25; })};
}

void run(const std::string& folder) {
  rk::FeatureColumns wide, deep{rk::numeric_column("counts", {.shape = {kCounts}})};
  for (int64_t field = 0; field < kFields; ++field) {
    wide.push_back(rk::categorical_column_with_identity(field_name(field), kBuckets));
    deep.push_back(rk::embedding_column(wide.back(), 16));
  }
  const rk::DNNLinearCombinedClassifier model(
      {wide, rk::Ftrl({.learning_rate = 0.1}), deep, rk::Adagrad({.learning_rate = 0.01}), {256, 128, 64}}, {},
      {folder, {.tf_random_seed = 1}});
  const rk::Nest batches = make_batches();
  const rk::TrainResult result =
      model.train([&] { return rk::Dataset::from_tensor_slices(batches).repeat(); }, {.steps = kSteps});
  std::cout << "{\"examples_per_sec\": " << static_cast<double>(result.examples) / result.seconds << "}\n";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw rk::InvalidArgument("usage: clicks_parsed --model-dir FOLDER");
  run(argv[2]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
