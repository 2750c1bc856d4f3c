// Whole models through Estimator::export_saved_model. Each case works in a folder of its name.
#include <filesystem>
#include <fstream>

#include "harness.h"
#include "reckon/reckon.h"

namespace reckon::parity {
namespace {

// Every kind of column. Those that a network cannot take as they are have a second list.
struct AllColumns {
  AllColumns() {
    std::ofstream("towns.txt") << "Oslo\r\nLima\r\nSão Paulo\r\nunused\r\n";
    std::ofstream("codes.txt") << "404\n-7\n200\n";
    const FeatureColumn age =
        numeric_column("age", {.default_value = 30.0, .normalizer_fn = [](const Tensor& x) { return x / 50; }});
    const FeatureColumn place = numeric_column("place", {.shape = {2}}), zone = bucketized_column(place, {-1, 0, 1});
    const FeatureColumn id = categorical_column_with_identity("id", 5, {.default_value = 0});
    const FeatureColumn tags = categorical_column_with_vocabulary_list("tags", {"a", "b", "c"}, {.num_oov_buckets = 2});
    const FeatureColumn town = categorical_column_with_vocabulary_file("town", "towns.txt", {.vocabulary_size = 3});
    const FeatureColumn home =
        categorical_column_with_vocabulary_file("home", "towns.txt", {.vocabulary_size = 3, .default_value = 1});
    const FeatureColumn code =
        categorical_column_with_vocabulary_file("code", "codes.txt", {.dtype = DType::kInt64, .num_oov_buckets = 1});
    const FeatureColumn job = categorical_column_with_hash_bucket("job", 11);
    const FeatureColumn user = categorical_column_with_hash_bucket("user", 13, {.dtype = DType::kInt64});
    const FeatureColumn scored = weighted_categorical_column(tags, "scores"),
                        crossed = crossed_column({"job", zone, code}, 17);
    wide = {age, zone, id, scored, town, code, job, user, crossed};
    deep = shared_embedding_columns({town, home}, 2);
    deep.insert(deep.end(),
                {age, place, zone, indicator_column(id), indicator_column(code), embedding_column(scored, 3),
                 embedding_column(user, 2, {.combiner = Combiner::kSqrtN, .max_norm = 0.5}),
                 embedding_column(crossed, 2, {.combiner = Combiner::kSum})});
  }

  FeatureColumns wide;
  FeatureColumns deep;
};

Nest raw_features() {
  return {{"age", reals({20, 61, 35})},
          {"place", reals({-2, 0, 0.5, 1, 3, -1}, {3, 2})},
          {"id", longs({4, -1, 9})},
          {"tags", texts({"a", "zz", "", "", "c", ""}, {3, 2})},
          {"scores", reals({0.5, 2, 0, 0, 1, 0}, {3, 2})},
          {"town", texts({"São Paulo", "unused", "Oslo"})},
          {"home", texts({"Rome", "", "Oslo"})},
          {"code", longs({-7, 500, 200})},
          {"job", texts({"cook", "", "clerk"})},
          {"user", longs({12, 3, -1, -1, -5, 12}, {3, 2})}};
}

Tensor examples() {
  const Example full{{"age", FloatList{20}},         {"place", FloatList{-2, 0}},
                     {"id", Int64List{4, 7}},        {"tags", BytesList{"a", "zz"}},
                     {"scores", FloatList{0.5, 2}},  {"town", BytesList{"São Paulo", "Oslo"}},
                     {"home", BytesList{"Rome"}},    {"code", Int64List{-7, 500}},
                     {"job", BytesList{"cook", ""}}, {"user", Int64List{12, -1}}};
  const Example least{{"place", FloatList{0.5, 1}}};
  return texts({least.serialize(), full.serialize(), least.serialize()});
}

// Calls each signature that takes Examples, or each one on the features.
void call_all(const std::string& folder, const Nest& inputs) {
  const Predictor model(folder);
  for (const auto& [key, signature] : model.signatures()) {
    const bool is_raw = inputs.kind() == Nest::Kind::kMap;
    compare_call(folder, key, is_raw ? inputs : Nest{{signature.inputs.begin()->first, inputs}});
  }
}

using Make = Estimator (*)(const AllColumns&, const EstimatorOptions&);

Case ready_made(const std::string& name, const Tensor& labels, Make make) {
  const auto run = [=](In) {
    const AllColumns columns;
    const Estimator model = make(columns, {name + "/model"});
    model.train([&] { return Nest::tuple({raw_features(), labels}); }, {.steps = 20});
    FeatureColumns all = columns.wide;
    all.insert(all.end(), columns.deep.begin(), columns.deep.end());
    const auto moved = [&](const std::string& kind, const ServingInputReceiverFn& receiver) {
      std::filesystem::rename(model.export_saved_model("versions", receiver), name + "/" + kind);
      return name + "/" + kind;
    };
    const std::string parsing = moved("parsing", build_parsing_serving_input_receiver_fn(make_parse_example_spec(all)));
    const std::string raw = moved("raw", build_raw_serving_input_receiver_fn(raw_features()));
    std::filesystem::remove("towns.txt");
    std::filesystem::remove("codes.txt");

    call_all(parsing, examples());
    for (const int rows : {0, 1}) compare_call(parsing, "predict", {{"examples", slice(examples(), 0, 0, rows)}});
    call_all(raw, raw_features());
    return Nest();
  };
  return {name, {}, run, Ways::kEagerOnly};
}

EstimatorSpec custom_model(const Nest& features, const Nest& labels, Mode mode) {
  const Tensor words = to_dense(string_split(lower(features.at("text").tensor())));
  const Tensor ids = StaticVocabularyTable({texts({"good", "bad", ""}), longs({0, 1, 2})}, 2).lookup(words);
  const Tensor hidden =
      reduce_sum(embedding_lookup(get_variable("words", {5, 3}), ids), {1}) * features.at("boost").tensor();
  const Tensor logits = layers::dense(tanh(hidden), 2);
  if (mode != Mode::kPredict) {
    const Tensor loss = losses::sparse_softmax_cross_entropy(labels, logits);
    return {.loss = loss, .train_op = Adam({.learning_rate = 0.1}).minimize(loss, global_step())};
  }
  const Tensor scores = softmax(logits), saliency = gradients(reduce_max(scores, {1}), {hidden})[0];
  return {.predictions = scores,
          .export_outputs = {{kDefaultSignatureKey, ClassificationOutput{.scores = scores}},
                             {"strength", RegressionOutput{strided_slice(scores, {kAll, 1})}},
                             {"explain", PredictOutput{{{"saliency", saliency}, {"words", words}}}}}};
}

// One receiver with an alternative, and another in a graph of its own.
Nest export_custom(In) {
  const Nest features{{"text", texts({"Good good film", "", "bad"})}, {"boost", reals({1, 2, 0.5}, {3, 1})}};
  const Estimator model(custom_model, {"custom/model"});
  model.train([&] { return Nest::tuple({features, longs({1, 0, 0})}); }, {.steps = 5});
  const auto from_csv = [] {
    const Tensor lines = placeholder(DType::kString, {-1}, "lines");
    const Tensors fields = decode_csv(lines, {texts({""}), reals({1})});
    const Nest decoded{{"text", fields[0]}, {"boost", expand_dims(fields[1], 1)}};
    return ServingInputReceiver{decoded, lines, {{"decoded", decoded}}};
  };
  const std::string folder = model.export_saved_model(
      "custom/versions", from_csv, {.other_receivers = {{"raw", build_raw_serving_input_receiver_fn(features)}}});
  const Tensor lines = texts({"so BAD,3", ",", "good,"});
  compare_call(folder, kDefaultSignatureKey, {{"inputs", lines}});
  compare_call(folder, "strength", {{"inputs", lines}});
  compare_call(folder, "explain", {{"input", lines}});
  compare_call(folder, "decoded:explain", features);
  compare_call(folder, "raw:explain", features);
  return {};
}

const Family kFamily("export", [] {
  using Columns = const AllColumns&;
  using Options = const EstimatorOptions&;
  const Tensor numbers = reals({1, -2, 0.5}), classes = longs({1, 0, 1});
  return Cases{
      ready_made(
          "linear_classifier", classes,
          [](Columns columns, Options options) -> Estimator { return LinearClassifier({columns.wide}, {}, options); }),
      ready_made("linear_regressor", numbers,
                 [](Columns columns, Options options) -> Estimator {
                   return LinearRegressor({.feature_columns = columns.wide, .sparse_combiner = Combiner::kMean}, {},
                                          options);
                 }),
      ready_made("dnn_classifier", texts({"x", "z", "y"}),
                 [](Columns columns, Options options) -> Estimator {
                   return DNNClassifier(
                       {.hidden_units = {8, 4}, .feature_columns = columns.deep, .dropout = 0.1, .batch_norm = true},
                       {.n_classes = 3, .label_vocabulary = {"x", "y", "z"}}, options);
                 }),
      ready_made("dnn_regressor", noise({3, 2}),
                 [](Columns columns, Options options) -> Estimator {
                   return DNNRegressor({{8}, columns.deep}, {.label_dimension = 2}, options);
                 }),
      ready_made(
          "combined_classifier", longs({2, 0, 1}),
          [](Columns columns, Options options) -> Estimator {
            return DNNLinearCombinedClassifier(
                {.linear_feature_columns = columns.wide, .dnn_feature_columns = columns.deep, .dnn_hidden_units = {8}},
                {.n_classes = 3}, options);
          }),
      ready_made(
          "combined_regressor", numbers,
          [](Columns columns, Options options) -> Estimator {
            return DNNLinearCombinedRegressor(
                {.linear_feature_columns = columns.wide, .dnn_feature_columns = columns.deep, .dnn_hidden_units = {8}},
                {}, options);
          }),
      {"custom", {}, export_custom, Ways::kEagerOnly},
  };
});

}  // namespace
}  // namespace reckon::parity
