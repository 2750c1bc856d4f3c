#include <fmt/format.h>

#include "base/files.h"
#include "cli/workspace.h"
#include "estimator/fixture.h"
#include "estimator/model_graph.h"
#include "runtime/runner.h"

namespace reckon {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class Recommenders : public Workspace {
 protected:
  [[nodiscard]] EstimatorOptions in(const std::string& name) const { return {path(name), {.tf_random_seed = 1}}; }

  const FeatureColumn user = categorical_column_with_identity("user", 12);
  const FeatureColumn item = categorical_column_with_identity("item", 12);
  const FeatureColumn price = numeric_column("price");
};

// The label is the sign of a product of the two ids' signs, of which neither tells anything alone.
Dataset pairs_of_ids(uint64_t seed) {
  const EagerScope eager;
  const auto ids = [&](uint64_t salt) {
    return cast(seeded({1024}, seed + salt, DType::kFloat32, 0, 12), DType::kInt64);
  };
  const Tensor user = ids(10), item = ids(20), price = seeded({1024}, seed, DType::kFloat32, 1e5, 1e6);
  return Dataset::from_tensor_slices(
      Nest::tuple({{{"user", user}, {"item", item}, {"price", price}}, floor_mod(user + item, 2)}));
}

Input training_pairs() { return pairs_of_ids(1).repeat(12).batch(64); }
Input other_pairs() { return pairs_of_ids(2).batch(256); }

TEST_F(Recommenders, LearnAPairWithoutHiddenLayersAndBesideRawNumbers) {
  const FeatureColumns columns{user, embedding_column(item, 4), price};
  const std::map<std::string, Estimator> models{
      {"fm", DeepFMClassifier({{}, columns}, {}, in("fm"))},
      {"deep_fm",
       DeepFMClassifier({.hidden_units = {8}, .feature_columns = columns, .dropout = 0.1, .batch_norm = true}, {},
                        in("deep_fm"))},
      {"cross", DCNClassifier({{}, columns}, {}, in("cross"))},
      {"low_rank",
       DCNClassifier({.hidden_units = {8}, .feature_columns = columns, .projection_dim = 4}, {}, in("low_rank"))},
      {"stacked", DCNClassifier({.hidden_units = {8}, .feature_columns = columns, .structure = DCNStructure::kStacked},
                                {}, in("stacked"))}};
  for (const auto& [name, model] : models) {
    model.train(training_pairs);
    EXPECT_GT(model.evaluate(other_pairs).at("accuracy"), 0.97) << name;
  }
}

// The logits of one example, after all variables have been given seeded values.
class RecommenderFormulas : public GraphTest {
 protected:
  template <class Options>
  std::vector<float> logits_of(Options options) {
    options.feature_columns = {embedding_column(categorical_column_with_identity("a", 1), 3),
                               embedding_column(categorical_column_with_identity("b", 1), 2), numeric_column("x")};
    options.standardize = false;
    const Nest features{{"a", constant<int64_t>({0})}, {"b", constant<int64_t>({0})}, {"x", constant<float>({2})}};
    const Tensor logits = build_network(features, Mode::kPredict, 1, options).logits;
    for (const Variable& variable : trainable_variables()) {
      session.set_value(variable, values_[variable.name()] = seeded(variable.shape(), values_.size()));
    }
    return floats(run(logits));
  }

  [[nodiscard]] Tensor value(const std::string& name) const { return values_.at(name); }
  [[nodiscard]] Tensor row(std::string_view key) const {
    return value(fmt::format("dnn/input_from_feature_columns/input_layer/{}_embedding/embedding_weights", key));
  }
  [[nodiscard]] Tensor input() const { return concat({row("a"), row("b"), ones({1, 1}) * 2}, 1); }
  [[nodiscard]] Tensor dense(const Tensor& x, const std::string& name) const {
    return matmul(x, value(name + "/kernel")) + value(name + "/bias");
  }

 private:
  std::map<std::string, Tensor> values_;
};

TEST_F(RecommenderFormulas, DeepFMAddsWeightsPairsAndANetwork) {
  const std::vector<float> logits = logits_of(DeepFMOptions{{4}});
  const EagerScope eager;
  const Tensor a = row("a"), b = pad(row("b"), {{0, 0}, {0, 1}}), x = value("dnn/fm/number_weights") * 2;
  const Tensor weights = value("linear/linear_model/a/weights") + value("linear/linear_model/b/weights") +
                         value("linear/linear_model/bias_weights") + value("linear/numbers/kernel") * 2;
  EXPECT_THAT(logits, near(floats(weights + matmul(a * b + a * x + b * x, value("dnn/fm/logits/kernel")) +
                                  dense(relu(dense(input(), "dnn/deep_0")), "dnn/logits"))));
}

TEST_F(RecommenderFormulas, AParallelDCNJoinsItsTwoHalves) {
  const std::vector<float> logits = logits_of(DCNOptions{{4}});
  const EagerScope eager;
  const Tensor first = input() * dense(input(), "dnn/cross_0") + input();
  const Tensor second = input() * dense(first, "dnn/cross_1") + first;
  EXPECT_THAT(logits, near(floats(matmul(second, value("dnn/cross_logits/kernel")) +
                                  dense(relu(dense(input(), "dnn/deep_0")), "dnn/logits")),
                           1e-4F));
}

TEST_F(RecommenderFormulas, AStackedDCNOfLowRankFeedsItsNetwork) {
  const std::vector<float> logits = logits_of(
      DCNOptions{.hidden_units = {4}, .cross_layers = 1, .projection_dim = 2, .structure = DCNStructure::kStacked});
  const EagerScope eager;
  const Tensor crossed =
      input() * dense(matmul(input(), value("dnn/cross_0/projection/kernel")), "dnn/cross_0") + input();
  EXPECT_THAT(logits, near(floats(dense(relu(dense(crossed, "dnn/deep_0")), "dnn/logits"))));
}

TEST_F(Recommenders, LookUpsAndUpdatesStayPacked) {
  const FeatureColumns columns{user, embedding_column(item, 4), price};
  for (const Estimator& model : {Estimator(DeepFMClassifier({{8}, columns}, {}, in("fm"))),
                                 Estimator(DCNClassifier({{8}, columns}, {}, in("dcn")))}) {
    const ModelGraph built(training_pairs, model.model_fn(), Mode::kTrain, {}, Strategy(), true);
    const Session session(built.graph);
    const auto ops = session.runner().plan({built.spec.loss, built.spec.train_op}).ops();
    EXPECT_THAT(ops, Contains("PackedLookup"));
    EXPECT_THAT(ops, Not(Contains(testing::AnyOf("GatherRows", "ApplySparse"))));
  }
}

TEST_F(Recommenders, OnlyAnEmbeddingWithoutAnInitializerStartsNearZero) {
  FeatureColumns columns = shared_embedding_columns({user, item}, 4);
  columns.push_back(embedding_column(item, 2, {.initializer = ones_initializer()}));
  const DeepFMRegressor model({{}, columns, SGD({.learning_rate = 0})}, {}, in("model"));
  model.train(training_pairs, {.steps = 1});
  const auto largest = [&](const std::string& name) {
    return reduce_max(model.get_variable_value(name)).item<double>();
  };
  EXPECT_LT(largest("item_user_shared_embedding"), 0.1);
  EXPECT_EQ(largest("dnn/input_from_feature_columns/input_layer/item_embedding/embedding_weights"), 1);
}

TEST_F(Recommenders, MistakesAreNamed) {
  const FeatureColumn other_user = categorical_column_with_hash_bucket("user", 9000);
  EXPECT_TRUE(throws([&] { DeepFMClassifier({{8}, {}}); }, {"at least one feature column"}));
  EXPECT_TRUE(throws([&] { DeepFMClassifier({{0}, {user}}); }, {"has 0 units"}));
  EXPECT_TRUE(throws([&] { DeepFMClassifier({{8}, {price, price}}); }, {"named \"price\""}));
  EXPECT_TRUE(throws([&] { DeepFMClassifier({{8}, {user, indicator_column(other_user)}}); }, {"12 and 9000 ids"}));
  EXPECT_TRUE(throws([&] { DCNRegressor({{8}, {indicator_column(other_user)}}); }, {"9000 values", "projection_dim"}));
  EXPECT_TRUE(throws([&] { DCNRegressor({.feature_columns = {user}, .cross_layers = 0}); }, {"cross_layers is 0"}));
}

constexpr std::string_view kMixedJob = R"(data: {train: train.csv, eval: test.csv, label: churned, lists: {tags: "|"}}
columns:
  age: {type: numeric}
  age_group: {type: bucketized, source_column: age, boundaries: [40, 60.5]}
  plan: {type: vocabulary_list}
  plan_hot: {type: indicator, categorical_column: plan}
  city: {type: hash_bucket, hash_bucket_size: 50}
  city_vector: {type: embedding, categorical_column: city, dimension: 3}
  tags: {type: hash_bucket, hash_bucket_size: 50}
  tag_vector: {type: embedding, categorical_column: tags, dimension: 5}
  both: {type: crossed, keys: [plan, {field: city}], hash_bucket_size: 50}
model:
  type: deep_fm_classifier
  feature_columns: [age, age_group, plan_hot, city, city_vector, tag_vector, both]
  hidden_units: [16]
  optimizer: {type: adagrad, learning_rate: 0.05}
train: {batch_size: 20, epochs: 4}
run: {tf_random_seed: 1}
)";

TEST_F(Recommenders, AJobOfMixedColumnsWorksWithEachCommand) {
  write("job.yaml", kMixedJob);
  for (const std::string type : {"deep_fm", "dcn"}) {
    SCOPED_TRACE(type);
    const std::string train = fmt::format("reckon train job.yaml --json --set model.type={}_classifier ", type);
    const Outcome trained = ok(fmt::format("{} --model-dir {}", train, type));
    EXPECT_GT(trained["accuracy"], 0.95);
    ok(fmt::format("reckon predict {0} --data test.csv; reckon inspect {0}; reckon report {0}", type));
    EXPECT_THAT(read(type + "/report.html"), HasSubstr(type == "dcn" ? "deep and cross" : "Largest linear weights"));

    const Outcome warm =
        ok(fmt::format("{0} --model-dir warm_{1} --set model.warm_start_from={1} --set "
                       "train.max_steps=1 --set model.optimizer.learning_rate=0",
                       train, type));
    EXPECT_NEAR(warm["average_loss"], trained["average_loss"], 1e-3);
    EXPECT_TRUE(refuses(fmt::format("{} --set model.standardize=false --model-dir {}", train, type),
                        {"standardize", "does not fit"}));
  }
  EXPECT_TRUE(refuses("reckon train job.yaml --model-dir dcn", {"it is deep_fm_classifier, and was dcn_classifier"}));
  EXPECT_TRUE(refuses("reckon train job.yaml --model-dir new --set model.cross_layers=1", {"cross_layers"}));
}

TEST_F(Recommenders, TrainingGoesOnWithTheDefaultDimensionSpelledOut) {
  write("job.yaml", R"(data: {train: train.csv, label: churned}
columns: {city: {type: hash_bucket, hash_bucket_size: 10}}
model: {type: dcn_classifier, hidden_units: [4]}
)");
  const std::string train = "reckon train job.yaml --model-dir model ";
  ok(train + "&&" + train + "--set model.embedding_dimension=8");
  EXPECT_TRUE(refuses(train + "--set model.embedding_dimension=4", {"it is 4, and was 8"}));
}

TEST_F(Recommenders, JobsRegressAndTellSeveralClasses) {
  write("job.yaml", kMixedJob);
  for (const char* type : {"deep_fm", "dcn"}) {
    const auto train = [&](std::string_view head, std::string_view label) {
      return ok(
          fmt::format("rm -rf model; reckon train job.yaml --model-dir model --json --set model.type={}_{} "
                      "--set data.label={} --set model.feature_columns=null",
                      type, head, label));
    };
    EXPECT_GT(train("regressor", "[spend,visits]")["r2"], 0.9) << type;
    EXPECT_GT(train("classifier", "visits")["accuracy"], 0.95) << type;
  }
}

TEST_F(Recommenders, ThePagesJobAndProgramLearn) {
  const std::string page = read_file(join_path(RECKON_SOURCE_DIR, "docs/recommenders.md"));
  const size_t start = page.find("```yaml\n") + 8;
  write("job.yaml", page.substr(start, page.find("```", start) - start));
  EXPECT_GT(ok("reckon train job.yaml --model-dir from_job --json")["auc"], 0.95);
  EXPECT_THAT(ok("docs_recommenders_0").out, testing::ContainsRegex("^auc (0\\.9|1\n)"));
}

}  // namespace
}  // namespace reckon
