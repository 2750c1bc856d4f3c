// The literal ids here are TF 2.15's own answers. ./run parity compares many more.
#include <cmath>

#include "columns/column.h"
#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;

Tensor texts(const std::vector<std::string>& values) { return constant(values); }

RaggedTensor one_row(const Tensor& values) { return {values, constant<int64_t>({0, values.shape()[0]})}; }

std::vector<int64_t> ids_of(const FeatureColumn& column, const Nest& features) {
  return ints(column.column().ids(features).ids.values);
}

TEST(Columns, HashBucketsDropMissingValuesFromDenseInputOnly) {
  const FeatureColumn words = categorical_column_with_hash_bucket("x", 1000),
                      numbers = categorical_column_with_hash_bucket("x", 1000, {DType::kInt64});
  EXPECT_THAT(ids_of(words, {{"x", texts({"Bachelors", "", "a"})}}), ElementsAre(456, 939));
  EXPECT_THAT(ids_of(words, {{"x", one_row(texts({""}))}}), ElementsAre(263));
  EXPECT_THAT(ids_of(numbers, {{"x", constant<int32_t>({42, -1, -2})}}), ElementsAre(736, 205));
  EXPECT_THAT(ids_of(numbers, {{"x", one_row(constant<int64_t>({-1}))}}), ElementsAre(430));
}

TEST(Columns, CrossesHashAsTensorFlowDoes) {
  const Nest features = {{"a", texts({"Bachelors"})},
                         {"b", texts({"Tech-support"})},
                         {"empty", texts({""})},
                         {"n", constant<int64_t>({42})}};
  EXPECT_THAT(ids_of(crossed_column({"a", "b"}, 1000), features), ElementsAre(242));
  EXPECT_THAT(ids_of(crossed_column({"b", "a"}, 1000), features), ElementsAre(594));
  EXPECT_THAT(ids_of(crossed_column({"a", "b"}, 1000, {.hash_key = 7}), features), ElementsAre(286));
  EXPECT_THAT(ids_of(crossed_column({"empty", "b"}, 1000), features), ElementsAre(741));
  EXPECT_THAT(ids_of(crossed_column({"n", "b"}, 1000), features), ElementsAre(879));
  EXPECT_THAT(
      ids_of(crossed_column({categorical_column_with_vocabulary_list("a", {"x", "Bachelors"}), "b"}, 1000), features),
      ElementsAre(660));
  EXPECT_THAT(ids_of(crossed_column({categorical_column_with_vocabulary_list("a", {"x", "y"}), "b"}, 1000), features),
              ElementsAre(35));
}

TEST(Columns, CrossesPutColumnsAndRaggedKeysBeforeDenseOnes) {
  const FeatureColumn cross = crossed_column({"a", "b", bucketized_column(numeric_column("n"), {1, 2, 3, 4})}, 1000);
  EXPECT_EQ(cross.name(), "a_X_b_X_n_bucketized");
  const Tensor a = texts({"Bachelors"}), b = texts({"Tech-support"}), n = constant<float>({9});
  EXPECT_THAT(ids_of(cross, {{"a", a}, {"b", b}, {"n", n}}), ElementsAre(197));
  EXPECT_THAT(ids_of(cross, {{"a", one_row(a)}, {"b", one_row(b)}, {"n", n}}), ElementsAre(840));
}

TEST(Columns, ACrossOfListsIsTheirProductWithTheLastKeyFastest) {
  const FeatureColumn cross = crossed_column({"a", "b"}, 1'000'000);
  EXPECT_EQ(
      ids_of(cross, {{"a", one_row(texts({"p", "q"}))}, {"b", one_row(texts({"x", "y", "z"}))}}),
      ids_of(cross, {{"a", texts({"p", "p", "p", "q", "q", "q"})}, {"b", texts({"x", "y", "z", "x", "y", "z"})}}));
  EXPECT_THAT(ids_of(cross, {{"a", one_row(texts({}))}, {"b", texts({"x"})}}), ElementsAre());
}

TEST(Columns, AnEdgeBelongsToTheBucketAboveAndEachDimensionHasItsOwnIds) {
  EXPECT_THAT(ids_of(bucketized_column(numeric_column("x", {.shape = {2}}), {0, 10}),
                     {{"x", constant<float>({-1, 10, NAN, 0}, {2, 2})}}),
              ElementsAre(0, 5, 2, 4));
}

TEST(Columns, UnknownValuesGetTheDefaultOrABucket) {
  const Nest features = {{"x", texts({"b", "Bachelors"})}};
  EXPECT_THAT(ids_of(categorical_column_with_vocabulary_list("x", {"a", "b"}), features), ElementsAre(1, -1));
  EXPECT_THAT(ids_of(categorical_column_with_vocabulary_list("x", {"a", "b"}, {.default_value = 0}), features),
              ElementsAre(1, 0));
  EXPECT_THAT(ids_of(categorical_column_with_vocabulary_list("x", {"a", "b"}, {.num_oov_buckets = 1000}), features),
              ElementsAre(1, 458));
  const Nest numbers = {{"x", constant<int64_t>({7, -1, -3, 2})}};
  EXPECT_THAT(ids_of(categorical_column_with_vocabulary_list("x", {2, 7}), numbers), ElementsAre(1, -1, 0));
  EXPECT_THAT(ids_of(categorical_column_with_identity("x", 3, {.default_value = 1}), numbers), ElementsAre(1, 1, 2));
  EXPECT_TRUE(
      throws([&] { ids_of(categorical_column_with_identity("x", 3), numbers); }, {"\"x\"", "7", "num_buckets"}));
}

TEST(Columns, AVocabularyFileReadsTheSameHoweverItWasSaved) {
  const Scratch scratch;
  for (const char* text : {"a\nb c\n", "a\nb c",
                           "\xEF\xBB\xBF"
                           "a\r\nb c\r\n\r\n",
                           "a\rb c\r"}) {
    const FeatureColumn column = categorical_column_with_vocabulary_file("x", scratch.write("v.txt", text));
    EXPECT_EQ(column.num_buckets(), 2);
    EXPECT_THAT(ids_of(column, {{"x", texts({"b c", "a"})}}), ElementsAre(1, 0));
  }
  EXPECT_EQ(categorical_column_with_vocabulary_file("x", scratch.path("v.txt"), {.vocabulary_size = 1}).num_buckets(),
            1);
  EXPECT_TRUE(throws([&] { categorical_column_with_vocabulary_file("x", scratch.write("v.txt", "a\n\nb\n")); },
                     {"v.txt:2", "empty"}));
  EXPECT_TRUE(throws([&] { categorical_column_with_vocabulary_file("x", scratch.write("v.txt", "a\nb\na\n")); },
                     {"v.txt", "\"a\" twice"}));
}

TEST_F(GraphTest, TheInputLayerOrdersColumnsByNameAndIndicatorsCount) {
  const Nest features = {
      {"b", constant<int64_t>({1, 1, -1}, {1, 3})}, {"a2", constant<float>({NAN})}, {"Z", constant<int64_t>({3})}};
  const Tensor layer = input_layer(
      features, {indicator_column(categorical_column_with_identity("b", 2)), numeric_column("a2", {.default_value = 7}),
                 numeric_column("Z", {.normalizer_fn = square})});
  EXPECT_THAT(floats(run(layer)), ElementsAre(9, 7, 0, 2));
}

TEST_F(GraphTest, CombinersWeighRowsAndDropWhatHasNoId) {
  const Nest features = {{"id", constant<int64_t>({0, -1, 1, 2, -1, -1, -1, -1}, {2, 4})},
                         {"w", constant<float>({3, 9, 4, -1, 0, 0, 0, 0}, {2, 4})}};
  const FeatureColumn weighted = weighted_categorical_column(categorical_column_with_identity("id", 3), "w");
  const auto embed = [&](Combiner combiner, std::optional<double> max_norm = std::nullopt) {
    return floats(
        run(input_layer(features, {embedding_column(weighted, 1,
                                                    {.combiner = combiner,
                                                     .initializer = constant_initializer(constant<float>({1, 10, 100})),
                                                     .max_norm = max_norm})})));
  };
  EXPECT_THAT(embed(Combiner::kSum), near({3 + 40 - 100, 0}));
  EXPECT_THAT(embed(Combiner::kMean), near({43.0 / 7, 0}));
  EXPECT_THAT(embed(Combiner::kSqrtN), near({43.0 / 5, 0}));
  EXPECT_THAT(embed(Combiner::kSum, 2), near({3 + 8 - 2, 0}));
}

TEST_F(GraphTest, ColumnsWhoseNamesAreNotAsciiGetDistinctVariables) {
  linear_model({{"größe", ones({1})}, {"grüße", ones({1})}}, {numeric_column("größe"), numeric_column("grüße")});
  EXPECT_EQ(all_variables()[0].name(), "linear_model/gr__e/weights");
  EXPECT_EQ(all_variables()[1].name(), "linear_model/gr__e_1/weights");
}

TEST_F(GraphTest, ColumnMistakesNameTheRemedy) {
  const FeatureColumn hashed = categorical_column_with_hash_bucket("word", 10'000), number = numeric_column("n");
  const Nest features = {{"word", constant<int64_t>({1})}, {"n", zeros({1, 4})}};
  EXPECT_EQ(embedding_column(hashed).width(), 10);
  EXPECT_TRUE(throws([&] { input_layer(features, {hashed}); }, {"\"word\" is categorical", "embedding"}));
  EXPECT_TRUE(throws([&] { input_layer(features, {number, number}); }, {"two columns named \"n\""}));
  EXPECT_TRUE(throws([&] { input_layer(features, {number}); }, {"4 numbers", "shape"}));
  EXPECT_TRUE(throws([&] { input_layer(features, {numeric_column("wort")}); }, {"Did you mean \"word\"?"}));
  EXPECT_TRUE(throws([&] { linear_model(features, {hashed}); }, {"of strings", "int64"}));
  EXPECT_TRUE(throws([&] { crossed_column({hashed, "n"}, 10); }, {"\"word\"", "raw feature"}));
  EXPECT_TRUE(throws([&] { embedding_column(number); }, {"categorical", "\"n\""}));
  EXPECT_TRUE(throws([&] { bucketized_column(number, {2, 1}); }, {"must increase", "2 comes before 1"}));
  EXPECT_TRUE(throws([&] { categorical_column_with_vocabulary_list("x", {"a", "b"}, {0, 3}); },
                     {"default_value and num_oov_buckets"}));
}

}  // namespace
}  // namespace reckon
