#include "autodiff/cases.h"
#include "formats/tfrecord.h"
#include "fuzz/graphs.h"
#include "graph/function.h"
#include "graph/traversal.h"
#include "saved_model/own_graph.h"
#include "support/scratch.h"

namespace reckon::fuzz {
namespace {

Tensor pairs(DType dtype = DType::kFloat32) { return placeholder(dtype, {-1, 2}, "pairs"); }
Tensor ids() { return placeholder(DType::kInt64, {-1}, "ids"); }
Tensor texts(std::string_view name = "texts") { return placeholder(DType::kString, {-1}, name); }

Tensors integer_ops() {
  const Tensor a = ids(), b = a + 1;
  const Tensor is_less = less(a, b), is_same = equal(a, b);
  return {bitwise_xor(bitwise_and(a, b), bitwise_or(left_shift(a, b), right_shift(a, b))),
          where(logical_xor(logical_or(is_less, is_same), logical_not(logical_and(is_less, not_equal(a, b))))),
          reduce_all(is_less),
          reduce_any(is_same),
          floor_div(a, b),
          unique(a).positions,
          unique_with_counts(a).counts};
}

Tensors ranking_ops() {
  const Tensor x = pairs();
  return {argmax(x, 1),
          argmin(x, 1),
          searchsorted(x, floor(x) + ceil(x) + round(x)),
          stop_gradient(x),
          unsorted_segment_min(x, ids(), 2),
          zero_fraction({x}),
          tensordot(x, x, {1}, {1}),
          one_hot(ids(), 3),
          range(size(x)),
          placeholder_with_default(x, Shape::unknown_rank())};
}

Tensors random_ops() {
  const Tensor x = pairs();
  return {random_uniform(shape(x)),
          random_normal({2}, {.seed = 1}),
          truncated_normal({2}),
          random_shuffle(x),
          random_uniform({2}, {0, 9, DType::kInt32}),
          random_crop(x, {1, 1}),
          dropout(x, 0.5),
          stateless_uniform({3}, ids())};
}

Tensors string_ops() {
  const Tensor text = texts();
  return {join_rows(string_split(text, ", "), "-"),
          string_split_v2(upper(text)).values,
          string_join({lower(text), lower(strip(text), StringUnit::kUtf8Char)}, "+"),
          string_length(text),
          substr(text, 0, 2),
          substr_each(text, 1, -1),
          regex_replace(text, "(a+)", "\\1"),
          regex_full_match(text, ".*c"),
          string_to_hash_bucket(text, 5),
          string_to_number(as_string(ids(), {.width = 3})),
          as_string(pairs(), {2})};
}

Tensors encoding_ops() {
  const Tensor text = texts(), picture = cast(reshape(pairs(), {2, 2, 1}), DType::kUInt8);
  return {decode_csv(text, {0, "none"})[1],          decode_raw(text, DType::kInt32, {.fixed_length = 4}),
          decode_base64(encode_base64(text)),        parse_tensor(serialize_tensor(text), DType::kString),
          image::decode(image::encode_png(picture)), image::decode(image::encode_jpeg(picture))};
}

Tensors example_ops() {
  const auto [context, lists, lengths] =
      parse_sequence_example(texts("records"),
                             {{"age", FixedLenFeature{{1}, DType::kFloat32, 30}},
                              {"ids", FixedLenSequenceFeature{{2}, DType::kInt64, /*allow_missing=*/true}},
                              {"tags", VarLenFeature{DType::kString}}},
                             {{"scores", FixedLenSequenceFeature{}}, {"words", VarLenFeature{DType::kString}}});
  return Nest::tuple({context, lists}).flatten();
}

Tensors column_ops() {
  const auto word = categorical_column_with_vocabulary_list("word", {"a", "b"}, {.num_oov_buckets = 1});
  const auto id = categorical_column_with_identity("id", 2, {.default_value = 0});
  const auto age = bucketized_column(numeric_column("age", {.shape = {2}}), {0, 1});
  return {
      input_layer({{"word", texts()}, {"id", ids()}, {"age", pairs()}, {"weight", placeholder(DType::kFloat32, {-1})}},
                  {indicator_column(crossed_column({age, id}, 5)),
                   embedding_column(weighted_categorical_column(word, "weight"), 2)})};
}

Tensors lookup_ops() {
  return {input_layer({{"hashed", texts()}, {"keyed", texts()}},
                      {embedding_column(categorical_column_with_hash_bucket("hashed", 3), 2),
                       embedding_column(categorical_column_with_keys("keyed"), 2)})};
}

Tensors dense_layer() {
  const Tensor hidden = relu(bias_add(matmul(pairs(), get_variable("kernel", {2, 3})), get_variable("bias", {3})));
  return {slice(matmul(hidden, hidden, {.transpose_b = true}), 1, 0, 1)};
}

// Large enough for a pass to fuse.
Tensors long_chain() {
  const Tensor x = placeholder(DType::kFloat32, {-1, 128, 256});
  return {reduce_sum(softmax(tanh(x - reduce_mean(x, {-1, /*keepdims=*/true})) * x + 1), {.axis = -1})};
}

Tensors control_ops() {
  const Tensor x = pairs();
  const auto halve = [&](const Nest& v) {
    return Nest::tuple({v.at(0) + 1, cond(less(v.at(0), 1), [&] { return v.at(1) / 2; }, [&] { return v.at(1) - x; })});
  };
  const Tensor halved = while_loop([](const Nest& v) { return less(v.at(0), 3); }, halve, Nest::tuple({0, x})).at(1);
  const ControlDependencies after({group({assert_true(less(x, 99), {x}), print_tensors({x}, {.first_n = 0})})});
  return {identity(halved)};
}

Tensors with_gradients(const op_cases::Case& sample) {
  Tensors inputs;
  for (const Shape& shape : sample.shapes) {
    inputs.push_back(placeholder(DType::kFloat32, shape[0] == 2 ? shape.with(0, Shape::kUnknown) : shape));
  }
  Tensors outputs{sample.f(inputs)};
  std::ranges::copy_if(gradients(outputs[0], inputs), std::back_inserter(outputs), &Tensor::defined);
  return outputs;
}

void add_graph(SampleGraphs& samples, const std::function<Tensors()>& build) {
  const Graph graph;
  const Graph::Scope building(graph);
  const Tensors outputs = build();
  Nest inputs;
  for (const NodePtr& node : ancestors(outputs)) {
    if (node->is(kPlaceholder)) inputs.set(node->name, Tensor(node, 0));
  }
  OwnGraph own{make_signatures(inputs, {{"s", PredictOutput{Nest::tuple({outputs.begin(), outputs.end()})}}}),
               {{"s", {}}}};
  Session session(graph, {.seed = 1});
  session.initialize_variables();
  for (const Variable& variable : global_variables()) {
    samples.variables[variable.name()] = own.variables[variable.name()] = value_of(session.run(variable.read()));
  }

  const Scratch folder;
  write_own_graph(folder.path("graph"), own, {}, {});
  ByteReader file = open_tfrecords(folder.path("graph"));
  read_tfrecord(file);
  samples.graphs.emplace_back(*read_tfrecord(file));
}

}  // namespace

const SampleGraphs& sample_graphs() {
  static const SampleGraphs samples = [] {
    SampleGraphs made;
    for (const auto build : {integer_ops, ranking_ops, random_ops, string_ops, encoding_ops, example_ops, column_ops,
                             lookup_ops, dense_layer, long_chain, control_ops}) {
      add_graph(made, build);
    }
    for (const op_cases::Case& sample : op_cases::cases()) add_graph(made, [&] { return with_gradients(sample); });
    return made;
  }();
  return samples;
}

std::string sample_text(std::string_view input, int64_t element) {
  if (input != "records") return element % 2 == 0 ? "12,aab c" : "7,";
  const Example context{{"ids", Int64List{1, 2}}, {"tags", BytesList{"a"}}};
  return SequenceExample{context, {{"scores", {FloatList{1}}}, {"words", {BytesList{"x", "y"}}}}}.serialize();
}

}  // namespace reckon::fuzz
