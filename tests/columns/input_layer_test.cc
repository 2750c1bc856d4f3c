// The variables of columns: finding, sharing and loading them.
#include <cmath>

#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"
#include "support/variables.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::Key;

struct Trips {
  const FeatureColumn to = categorical_column_with_identity("to", 4),
                      from = categorical_column_with_identity("from", 4);
  const Nest features = {{"from", constant<int64_t>({0, 1})}, {"to", constant<int64_t>({1, 2})}};
};

class InputLayerTest : public Trips, public GraphTest {};

TEST_F(InputLayerTest, ParsedColumnsGiveTheSumsThatOneWouldByHand) {
  const FeatureColumn extras = categorical_column_with_vocabulary_list("extras", {"radio", "roof", "hitch"});
  const FeatureColumn weighted = weighted_categorical_column(extras, "worth");
  const FeatureColumn cabin = numeric_column("cabin", {.shape = {2}});
  const auto advert = [](const BytesList& names, const FloatList& worth, const FloatList& size) {
    return Example{{"extras", names}, {"worth", worth}, {"cabin", size}}.serialize();
  };
  const Tensor adverts = constant<std::string>(
      {advert({"radio", "hitch"}, {0.5, 2}, {1, 2}), advert({"roof"}, {3}, {3, 4}), advert({}, {}, {5, 6})});
  const Nest parsed = parse_example(adverts, make_parse_example_spec({weighted, cabin}));
  const Tensor inputs = input_layer(parsed, {indicator_column(weighted), cabin});
  const Tensor hidden = layers::dense(
      inputs, 1,
      {.activation = relu, .kernel_initializer = ones_initializer(), .bias_initializer = constant_initializer(-6)});
  ColumnVariables weights;
  const Tensor total = linear_model(parsed, {weighted, cabin}, {.cols_to_vars = &weights});
  EXPECT_THAT(floats(run(total)), ElementsAre(0, 0, 0));
  run(group({weights[weighted.name()][0].assign(constant<float>({10, 20, 30}, {3, 1})),
             weights[cabin.name()][0].assign(constant<float>({1, -2}, {2, 1})),
             weights["bias"][0].assign(constant<float>({0.5}))}));
  EXPECT_THAT(floats(run(inputs)), ElementsAre(1, 2, 0.5, 0, 2, 3, 4, 0, 3, 0, 5, 6, 0, 0, 0));
  EXPECT_THAT(floats(run(hidden)), ElementsAre(0, 4, 5));
  EXPECT_THAT(floats(run(total)), ElementsAre(62.5, 55.5, -6.5));
}

TEST_F(InputLayerTest, ASharedTableTrainsThroughTwoLayersInOneSparseUpdate) {
  const FeatureColumns shared = shared_embedding_columns({to, from}, 1, {.initializer = zeros_initializer()});
  EXPECT_EQ(shared[0].name(), "to_shared_embedding");
  const auto tower = [&](const char* name, const FeatureColumn& column) {
    const VariableScope scope(name);
    return input_layer(features, {column});
  };
  const Tensor loss = reduce_sum(tower("a", shared[0]) + 2 * tower("b", shared[1]));
  EXPECT_THAT(names_of(trainable_variables()), ElementsAre("from_to_shared_embedding"));
  const Gradients gradients = Optimizer::compute_gradients(loss);
  ASSERT_EQ(gradients.size(), 1);
  EXPECT_TRUE(gradients[0].is_sparse());
  run(Adagrad({.learning_rate = 1, .initial_accumulator_value = 16}).apply_gradients(gradients));
  EXPECT_THAT(floats(run(gradients[0].variable.read())),
              near({-2 / std::sqrt(20.0F), -0.6F, -1 / std::sqrt(17.0F), 0}));
}

TEST_F(InputLayerTest, ReuseFindsTheSameVariables) {
  const auto model = [&](Reuse reuse) {
    const VariableScope scope("net", {reuse});
    ColumnVariables used;
    std::map<std::string, Tensor> outputs;
    input_layer(features, {embedding_column(to, 2), indicator_column(from)}, {&used, &outputs});
    linear_model(features, {to});
    EXPECT_THAT(outputs, ElementsAre(Key("from_indicator"), Key("to_embedding")));
    EXPECT_THAT(used["from_indicator"], ElementsAre());
    return used["to_embedding"].at(0).resource();
  };
  const auto first = model(Reuse::kInherit);
  EXPECT_EQ(model(Reuse::kYes).get(), first.get());
  EXPECT_THAT(names_of(all_variables()), ElementsAre("net/input_layer/to_embedding/embedding_weights",
                                                     "net/linear_model/to/weights", "net/linear_model/bias_weights"));
}

TEST(InputLayer, TrainsEagerlyInAStore) {
  const Trips trips;
  const FeatureColumns shared = shared_embedding_columns({trips.to, trips.from}, 1);
  const auto loss = [&] {
    const Tensor y = linear_model(trips.features, {trips.to}) + slice(input_layer(trips.features, shared), 1, 0, 1);
    return reduce_mean(square(y - constant<float>({3, -3}, {2, 1})));
  };
  EXPECT_TRUE(throws<FailedPrecondition>([&] { loss(); }, {"shared embedding", "VariableStore"}));
  const VariableStore store;
  const SGD optimizer({.learning_rate = 0.2});
  for (int step = 0; step < 30; ++step) {
    const VariableStore::Scope in_store(store);
    optimizer.minimize(loss);
  }
  const VariableStore::Scope in_store(store);
  EXPECT_LT(loss().item<float>(), 1e-6);
  EXPECT_EQ(store.trainable_variables().size(), 3);
}

TEST(InputLayer, AnEmbeddingStartsFromACheckpoint) {
  const Scratch scratch;
  const Trips trips;
  const std::string path =
      Saver({.var_list = {{"cities", Variable(constant<float>({5, 6, 7, 8}, {4, 1}))}}}).save(scratch.path("old"));
  const EmbeddingOptions options{.ckpt_to_load_from = path, .tensor_name_in_ckpt = "cities"};
  EXPECT_THAT(floats(input_layer(trips.features, {embedding_column(trips.to, 1, options)})), ElementsAre(6, 7));
  EXPECT_TRUE(throws<FailedPrecondition>([&] { input_layer(trips.features, {embedding_column(trips.to, 2, options)}); },
                                         {"\"to_embedding\"", "[4, 2]", "[4, 1]"}));
  EXPECT_TRUE(throws([&] { embedding_column(trips.to, 1, {.ckpt_to_load_from = path}); }, {"tensor_name_in_ckpt"}));
  EXPECT_TRUE(throws([&] { shared_embedding_columns({trips.to, categorical_column_with_identity("day", 7)}, 1); },
                     {"\"to\" has 4", "\"day\" has 7"}));
}

TEST(ParseSpec, ListsEachFeatureOnceAsAnExampleHoldsIt) {
  const FeatureColumn age = numeric_column("age", {.default_value = 30, .dtype = DType::kFloat64});
  const FeatureColumns columns = {age, crossed_column({bucketized_column(age, {18}), "city"}, 10),
                                  embedding_column(categorical_column_with_identity("id", 5), 2)};
  const ParseSpec spec = classifier_parse_example_spec(columns, "y", {.label_default = 1, .weight_column = "w"});
  EXPECT_THAT(spec, ElementsAre(Key("age"), Key("city"), Key("id"), Key("w"), Key("y")));
  const Nest parsed = parse_example(constant<std::string>({Example{{"w", FloatList{2}}}.serialize()}), spec);
  EXPECT_THAT(floats(parsed.at("age")), ElementsAre(30));
  EXPECT_THAT(ints(parsed.at("y")), ElementsAre(1));
  EXPECT_EQ(parsed.at("city").ragged().values.dtype(), DType::kString);
  EXPECT_EQ(parsed.at("id").ragged().values.dtype(), DType::kInt64);
  EXPECT_EQ(std::get<FixedLenFeature>(regressor_parse_example_spec(columns, "y", {.label_dimension = 3}).at("y")).shape,
            Shape{3});

  EXPECT_TRUE(throws([&] { make_parse_example_spec({age, categorical_column_with_identity("age", 99)}); },
                     {"\"age\"", "float32 [1] with the default 30", "a list of int64"}));
  EXPECT_TRUE(throws([&] { classifier_parse_example_spec(columns, "age"); }, {"label \"age\" is also a feature"}));
  EXPECT_TRUE(throws([&] { regressor_parse_example_spec(columns, "y", {.weight_column = age}); }, {"weight column"}));
}

}  // namespace
}  // namespace reckon
