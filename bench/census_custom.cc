// Trains the model of jobs/census.yaml twice: ready-made, and from a model function that uses the public headers alone.
// The two take short turns, so that a change in the machine's speed meets both. Prints one JSON object.
#include <reckon/reckon.h>

#include <algorithm>
#include <array>
#include <iostream>

namespace rk = reckon;

namespace {

constexpr int kTurns = 21;
constexpr int64_t kStepsPerTurn = 2000;
const std::vector<int64_t> kHiddenUnits{100, 75, 50, 25};
const std::vector<std::string> kNumbers{"age", "education_num", "capital_gain", "capital_loss", "hours_per_week"};

struct Columns {
  rk::FeatureColumns wide;
  rk::FeatureColumns deep;
};

Columns make_columns() {
  const std::map<std::string, std::vector<std::string>> vocabularies{
      {"education",
       {"Bachelors", "HS-grad", "11th", "Masters", "9th", "Some-college", "Assoc-acdm", "Assoc-voc", "7th-8th",
        "Doctorate", "Prof-school", "5th-6th", "10th", "1st-4th", "Preschool", "12th"}},
      {"marital_status",
       {"Married-civ-spouse", "Divorced", "Married-spouse-absent", "Never-married", "Separated", "Married-AF-spouse",
        "Widowed"}},
      {"relationship", {"Husband", "Not-in-family", "Wife", "Own-child", "Unmarried", "Other-relative"}},
      {"workclass",
       {"Self-emp-not-inc", "Private", "State-gov", "Federal-gov", "Local-gov", "?", "Self-emp-inc", "Without-pay",
        "Never-worked"}}};
  const rk::FeatureColumn occupation = rk::categorical_column_with_hash_bucket("occupation", 1000);
  const rk::FeatureColumn ages =
      rk::bucketized_column(rk::numeric_column("age"), {18, 25, 30, 35, 40, 45, 50, 55, 60, 65});
  Columns columns{.wide = {occupation, ages, rk::crossed_column({"education", "occupation"}, 1000),
                           rk::crossed_column({ages, "education", "occupation"}, 1000)},
                  .deep = {rk::embedding_column(occupation, 8)}};
  for (const std::string& key : kNumbers) columns.deep.push_back(rk::numeric_column(key));
  for (const auto& [key, terms] : vocabularies) {
    columns.wide.push_back(rk::categorical_column_with_vocabulary_list(key, terms));
    columns.deep.push_back(rk::indicator_column(columns.wide.back()));
  }
  return columns;
}

rk::Dataset read_people(const std::string& path) {
  rk::CsvOptions options{.label = "income",
                         .names = {"age", "workclass", "fnlwgt", "education", "education_num", "marital_status",
                                   "occupation", "relationship", "race", "sex", "capital_gain", "capital_loss",
                                   "hours_per_week", "native_country", "income"},
                         .na_values = {""},
                         .replace = {{"income", {{"<=50K", "0"}, {"<=50K.", "0"}, {">50K", "1"}, {">50K.", "1"}}}}};
  options.fields.push_back({"income"});
  for (const std::string& key : kNumbers) options.fields.push_back({key});
  for (const char* key : {"education", "marital_status", "relationship", "workclass", "occupation"}) {
    options.fields.push_back({key, rk::DType::kString});
  }
  return rk::csv_dataset(path, options);
}

rk::Optimizer wide_optimizer() { return rk::Ftrl({.learning_rate = 0.1}); }
rk::Optimizer deep_optimizer() { return rk::Adagrad({.learning_rate = 0.01}); }

rk::EstimatorSpec wide_and_deep(const rk::Nest& features, const rk::Nest& labels, rk::Mode mode, const rk::HParams&) {
  const Columns columns = make_columns();
  rk::Tensor net = rk::input_layer(features, columns.deep);
  for (const int64_t units : kHiddenUnits) net = rk::layers::dense(net, units, {.activation = rk::relu});
  const rk::Tensor deep_logits = rk::layers::dense(net, 1);
  const rk::Variables deep = rk::trainable_variables();
  const rk::Tensor logits = deep_logits + rk::linear_model(features, columns.wide);
  const rk::Variables all = rk::trainable_variables();
  const rk::Variables wide(all.begin() + std::ssize(deep), all.end());

  const rk::Tensor loss = rk::losses::sigmoid_cross_entropy(labels, logits);
  if (mode == rk::Mode::kEval) {
    return {.loss = loss, .eval_metric_ops = {{"auc", rk::metrics::auc(labels, rk::sigmoid(logits))}}};
  }
  return {.loss = loss,
          .train_op = rk::group({deep_optimizer().minimize(loss, rk::global_step(), deep),
                                 wide_optimizer().minimize(loss, std::nullopt, wide)})};
}

void run(const std::string& train, const std::string& test, const std::string& folder) {
  // Without summaries, of which the ready-made model would write more.
  const rk::RunConfig config{.tf_random_seed = 1, .save_summary_steps = 0};
  const Columns columns = make_columns();
  const std::array<rk::Estimator, 2> models{
      rk::Estimator(wide_and_deep, {folder + "/custom", config}),
      rk::DNNLinearCombinedClassifier({columns.wide, wide_optimizer(), columns.deep, deep_optimizer(), kHiddenUnits},
                                      {}, {folder + "/ready-made", config})};

  std::array<std::vector<double>, 2> rates;
  for (int turn = 0; turn < kTurns; ++turn) {
    for (const int model : {turn % 2, 1 - turn % 2}) {
      const rk::TrainResult result = models[model].train(
          [&] { return read_people(train).shuffle(40'000).repeat().batch(40); }, {.steps = kStepsPerTurn});
      rates[model].push_back(static_cast<double>(result.examples) / result.seconds);
    }
  }
  for (const int model : {0, 1}) {
    std::ranges::sort(rates[model]);
    const std::string name = model == 0 ? "custom" : "ready_made";
    std::cout << (model == 0 ? "{\"" : ", \"") << name << ".examples_per_sec\": " << rates[model][kTurns / 2] << ", \""
              << name << ".auc\": " << models[model].evaluate([&] { return read_people(test).batch(512); }).at("auc");
  }
  std::cout << "}\n";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw rk::InvalidArgument("usage: census_custom adult.data adult.test FOLDER");
  run(argv[1], argv[2], argv[3]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
