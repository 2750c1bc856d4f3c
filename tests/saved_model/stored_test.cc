// The folder version_1 is simple_save's export of `sampler`, in format version 1. It is never written again: a change
// to an op's name or attributes that breaks it would break our users' exports too.
#include "support/tensors.h"

namespace reckon {
namespace {

Nest sampler(const Nest& inputs) {
  const Tensor &image = inputs.at("image"), &text = inputs.at("text");
  const Nest parsed = parse_example(inputs.at("examples"), {{"age", FixedLenFeature{{1}, DType::kFloat32, 30}},
                                                            {"tags", VarLenFeature{DType::kString}}});
  const auto age = bucketized_column(numeric_column("age"), {20, 40});
  const auto tags = categorical_column_with_vocabulary_list("tags", {"a", "b"}, {.num_oov_buckets = 2});
  const FeatureColumns columns = {
      indicator_column(crossed_column({age, tags}, 7)),
      embedding_column(categorical_column_with_hash_bucket("tags", 5), 2, {.initializer = ones_initializer()})};

  const Variable filters(reshape(cast(range(8), DType::kFloat32), {2, 2, 1, 2}), {.name = "filters"});
  const Tensor maps = relu(conv2d(image, filters, {.padding = Padding::kSame, .dilations = {2, 1}}));
  const Tensor pooled = concat({max_pool2d(maps, 2, 2), avg_pool2d(maps, 2, 2)}, -1);
  const Tensor rows = strided_slice(transpose(pooled, {0, 2, 1, 3}), {kAll, -1, Range{.step = -1}});
  const auto halve = [](const Nest& v) {
    return Nest::tuple({v.at(0) + 1, cond(less(v.at(0), 1), [&] { return v.at(1) / 2; }, [&] { return v.at(1) - 1; })});
  };
  const Tensors cells = decode_csv(regex_replace(lower(text), " +", ""), {"none", 0}, {.field_delim = ';'});
  return {
      {"columns", input_layer(parsed, columns)},
      {"attention", softmax(einsum("bik,bjk->bij", {rows, rows}) / 1000)},
      {"padded", cumsum(pad(reduce_max(rows, {.axis = {1}}), {{0, 0}, {1, 2}}, {.mode = PadMode::kReflect}))},
      {"winner", one_hot(argmax(split(rows, 2, -1)[1], 1), 3)},
      {"loop", while_loop([](const Nest& v) { return less(v.at(0), 3); }, halve, Nest::tuple({0, rows})).at(1)},
      {"words", to_dense(string_split(
                    string_join({substr(cells[0], 1, 3), as_string(cells[1], {.width = 3, .fill = "0"})}, "-"), "-"))}};
}

TEST(StoredExport, OneOfVersion1StillGivesWhatItsModelDoes) {
  const Example full{{"age", FloatList{50}}, {"tags", BytesList{"b", "z"}}};
  const Nest inputs = {{"image", seeded({2, 4, 4, 1}, 1)},
                       {"text", constant<std::string>({"Hello ; 7", ";"})},
                       {"examples", constant<std::string>({full.serialize(), ""})}};
  const Nest stored = Predictor(RECKON_SOURCE_DIR "/tests/saved_model/version_1")(inputs);

  const Graph graph;
  const Graph::Scope building(graph);
  const Nest fetches = sampler(inputs);
  Session session(graph);
  session.initialize_variables();
  const Nest expected = session.run(fetches);
  ASSERT_EQ(stored.keys(), expected.keys());
  EXPECT_EQ(strings(stored.at("words")), strings(expected.at("words")));
  for (const std::string& key : expected.keys()) {
    if (key != "words") {
      EXPECT_THAT(floats(stored.at(key)), near(floats(expected.at(key)))) << key;
    }
  }
}

}  // namespace
}  // namespace reckon
