// Predicts clicks with Wide & Deep, DeepFM and DCN-v2, from Criteo's sample if the data folder has that. Otherwise it
// makes up a log in which a click depends on a pair of ids.
#include <reckon/reckon.h>

#include <fstream>
#include <map>
#include <random>

#include "support/example.h"

namespace rk = reckon;

constexpr int kCounts = 13, kIds = 26;

std::string made_up_log(const std::string& path, int rows, unsigned seed) {
  std::mt19937 random(seed);
  std::ofstream log(path);
  for (int row = 0; row < rows; ++row) {
    const auto user = random() % 10, item = random() % 10;
    log << (random() % 10 < ((user + item) % 2 == 0 ? 8 : 1) ? 1 : 0);
    for (int i = 0; i < kCounts; ++i) log << '\t' << random() % 100;
    log << '\t' << user << '\t' << item;
    for (int i = 2; i < kIds; ++i) log << '\t' << random() % 4;
    log << '\n';
  }
  return path;
}

int main(int argc, char** argv) {
  const std::string folder = std::string(argc > 1 ? argv[1] : ".") + "/criteo/";
  const bool is_real = std::filesystem::exists(folder + "train.csv");
  const std::string train = is_real ? folder + "train.csv" : made_up_log("train.tsv", 20'000, 1);
  const std::vector<std::string> test =
      is_real ? std::vector{folder + "dev.csv", folder + "test.csv"} : std::vector{made_up_log("test.tsv", 2000, 2)};

  rk::CsvOptions table{.fields = {{"clicked"}}, .label = "clicked", .names = {"clicked"}, .delimiter = '\t'};
  rk::FeatureColumns counts, ids;
  for (int i = 1; i <= kCounts + kIds; ++i) {
    const bool is_count = i <= kCounts;
    const std::string name = is_count ? 'I' + std::to_string(i) : 'C' + std::to_string(i - kCounts);
    table.names.push_back(name);
    table.fields.push_back({name, is_count ? rk::DType::kFloat32 : rk::DType::kString});
    if (is_count) {
      counts.push_back(rk::numeric_column(
          name, {.normalizer_fn = [](const rk::Tensor& x) { return rk::log1p(rk::maximum(x, 0)); }}));
    } else {
      ids.push_back(rk::categorical_column_with_hash_bucket(name, 10'000));
    }
  }

  // A DNN needs its ids wrapped. The other two embed them by themselves.
  rk::FeatureColumns wrapped = counts, plain = counts;
  for (const rk::FeatureColumn& id : ids) {
    wrapped.push_back(rk::embedding_column(id, 8));
    plain.push_back(id);
  }
  const auto in = [](const std::string& name) { return rk::EstimatorOptions{name, {.tf_random_seed = 1}}; };
  const std::map<std::string, rk::Estimator> models{
      {"Wide & Deep", rk::DNNLinearCombinedClassifier({.linear_feature_columns = ids,
                                                       .linear_optimizer = rk::Ftrl({.learning_rate = 0.1}),
                                                       .dnn_feature_columns = wrapped,
                                                       .dnn_optimizer = rk::Adagrad({.learning_rate = 0.05}),
                                                       .dnn_hidden_units = {64, 32}},
                                                      {}, in("wide_deep"))},
      {"DeepFM", rk::DeepFMClassifier({.hidden_units = {64, 32}, .feature_columns = plain}, {}, in("deep_fm"))},
      {"DCN-v2",
       rk::DCNClassifier({.hidden_units = {64, 32}, .feature_columns = plain, .projection_dim = 32}, {}, in("dcn"))}};

  for (const auto& [name, model] : models) {
    model.train([&] { return rk::csv_dataset(train, table).shuffle(10'000).repeat(is_real ? 1 : 3).batch(64); });
    const double auc = model.evaluate([&] { return rk::csv_dataset(test, table).batch(500); }).at("auc");
    expect("AUC of " + name, auc, is_real ? 0.68 : name == "Wide & Deep" ? 0.45 : 0.8, 0.9);
  }
}
