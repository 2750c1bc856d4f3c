// What is hard to say in TF's ops, and has no twin because TF cannot do it directly: dtypes and ranks that its kernels
// lack, the steps inside feature columns, and nested control flow. TF runs each case's export, and must agree with us.
#include <limits>

#include "harness.h"
#include "ops/ids.h"
#include "ops/sparse.h"
#include "reckon/reckon.h"

namespace reckon::parity {
namespace {

constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

Nest move_elements(In x) {
  const Tensor& a = x[0];
  const Tensors halves = split(a, 2, 1);
  return tuple_of({concat({a, a}, 0), halves[1], transpose(a), reverse(a, {0, -1}), tile(a, {2, 3}),
                   pad(a, {{1, 0}, {2, 1}}), gather(a, longs({3, 0}), {.axis = 1}), strided_slice(a, {kAll, -1}),
                   where(equal(a, reverse(a, 1)), a, zeros_like(a)), boolean_mask(a, not_equal(a, zeros_like(a)))});
}

Nest compute(In x) {
  const Tensor &a = x[0], b = reverse(a, 1);
  Tensors results = move_elements(x).flatten();
  results.insert(results.end(), {a + b,
                                 a - b,
                                 a * b,
                                 -a,
                                 abs(a),
                                 sign(a),
                                 square(a),
                                 pow(a, 3),
                                 floor_div(a, 7),
                                 floor_mod(a, 7),
                                 maximum(a, b),
                                 minimum(a, b),
                                 less(a, b),
                                 less_equal(a, b),
                                 add_n({a, b, a}),
                                 reduce_sum(a, {1}),
                                 reduce_prod(a, {1}),
                                 reduce_max(a, {0}),
                                 reduce_min(a),
                                 cumsum(a, {1}),
                                 argmax(a, 1),
                                 argmin(a, -1),
                                 top_k(a, 3).indices,
                                 as_string(a),
                                 string_to_number(as_string(a), a.dtype()),
                                 range(adapt_literal(2, a.dtype()), reduce_max(abs(a)) + 9, 5),
                                 cast(a, DType::kBool),
                                 cast(a, DType::kUInt8),
                                 cast(a, DType::kFloat32),
                                 cast(a, DType::kInt64)});
  return tuple_of(results);
}

// So many axes need a known rank.
Nest with_eight_axes(In given) {
  const Shape eight{-1, -1, -1, -1, -1, -1, -1, -1};
  const Tensors x{ensure_shape(given[0], eight), ensure_shape(given[1], eight)};
  const Tensor whole = x[0] * x[1];
  const std::vector<std::pair<int64_t, int64_t>> everywhere(8, {1, 0});
  return tuple_of({where(less(x[0], x[1]), x[0], x[1]), broadcast_like(x[1], whole), argmax(whole, 3),
                   argmin(whole, -1), reduce_max(whole, {{0, 2, 4, 6}}), transpose(whole), softmax_along(whole, 2),
                   bias_add(whole, reals({1, 2})), reduce_sum(square(pad(x[0], everywhere)), {{1, 2, 3, 5, 7}}),
                   where(less(x[0], 0))});
}

Nest in_float64(In x) {
  const Tensor images = cast(x[0], DType::kFloat64), filters = cast(x[1], DType::kFloat64);
  const Tensor maps = conv2d(images, filters, {.strides = {2, 1}, .padding = Padding::kSame, .dilations = {2, 3}});
  return tuple_of({max_pool2d(maps, 2, 1), avg_pool2d(maps, 2, 2, {Padding::kSame}), softmax(elu(maps)), erf(maps)});
}

Nest contractions(In x) {
  const Tensor &cubes = x[0], &rows = x[1], &stacks = x[2];
  return tuple_of({einsum("bii->b", {cubes}), einsum("bij->j", {cubes}), einsum("bi->bii", {rows}),
                   einsum("i...,...i,j...i->j...", {transpose(rows), cubes, stacks}), matmul(stacks, cubes)});
}

Nest through_columns(In x) {
  const auto wave = [](const Shape& shape, DType dtype) {
    return reshape(sin(cast(range(shape.num_elements()), dtype)), shape);
  };
  const FeatureColumn word = categorical_column_with_vocabulary_list("word", {"a", "b", "c"});
  const FeatureColumn weighted = weighted_categorical_column(word, "weight");
  const FeatureColumn id = categorical_column_with_identity("id", 9),
                      size = bucketized_column(numeric_column("weight", {{3}}), {0, 1});
  const FeatureColumns columns{
      indicator_column(weighted),
      embedding_column(weighted, 2, {.combiner = Combiner::kSqrtN, .initializer = wave}),
      embedding_column(id, 2, {.initializer = wave, .max_norm = 0.5}),
      embedding_column(categorical_column_with_keys("word"), 2),  // Without rows. test_keyed.py has some.
      indicator_column(categorical_column_with_identity("id", 3, {.default_value = 1})),
      indicator_column(crossed_column({"word", "id", size, id}, 7, {.hash_key = ~uint64_t{5}})),
      indicator_column(categorical_column_with_vocabulary_list("id", {7, 2}, {.num_oov_buckets = 3})),
      size};
  Tensors layers;
  for (const FeatureColumn& column : columns) {
    const VariableScope scope("column_" + std::to_string(layers.size()));
    layers.push_back(input_layer({{"word", x[0]}, {"weight", x[1]}, {"id", x[2]}}, {column}));
  }
  return tuple_of(layers);
}

Nest sparse_steps(In x) {
  const UniqueIds distinct = unique(x[2]);
  return tuple_of({segment_sum(x[0], longs({0, 0, 2, 3, 3}), x[1]), distinct.ids, distinct.positions, distinct.count});
}

// A table, a variable and a tensor from outside, all used two functions deep, and a variable that grows.
Nest nested_control(In x) {
  const StaticHashTable table({texts({"a", "b"}), reals({2, 3})}, 0.5);
  const Variable step(Tensor(0.25));
  const auto advance = [&](const Nest& v) {
    const Tensor next = cond(
        less(v.at(0), 2), [&] { return table.lookup(x[1]) * x[0]; },
        [&] {
          const ControlDependencies after({x[0], group({x[1]})});
          return x[0] + step;
        });
    return Nest::tuple({v.at(0) + 1, concat({v.at(1), next}, 0)});
  };
  // Its condition fails when it is asked a fifth time.
  const auto goes_on = [&](const Nest& v) { return gather(flags({true, true, true, true}), v.at(0)); };
  return while_loop(goes_on, advance, Nest::tuple({0, x[0]}),
                    {.shape_invariants = {Shape{}, Shape{-1}}, .maximum_iterations = 4});
}

Nest branches_of_nothing(In x) {
  const ControlDependencies after({cond(x[0], [] { return Nest(); }, [] { return Nest(); }).tensor()});
  return cond(x[0], [] { return texts({"yes"}); }, [] { return texts({"no", "never"}); });
}

// TF's numbers are others, but equal seeds must give equal ones there too.
Nest seeded_draws(In) {
  const auto draw = [](std::optional<uint64_t> seed) { return random_uniform({8}, {.seed = seed}); };
  set_random_seed(0);
  return tuple_of({equal(draw(0), draw(0)), equal(draw(1), draw(2)), equal(draw({}), draw({}))});
}

Nest from_bytes(In x) {
  return tuple_of({decode_raw(x[0], DType::kBool, {.fixed_length = 3}),
                   decode_raw(x[0], DType::kInt32, {.little_endian = false, .fixed_length = 8}),
                   substr(x[0], 0, -1, StringUnit::kUtf8Char), to_dense(string_split_v2(x[0], "", {.maxsplit = 0}))});
}

Nest odd_names(In x) {
  const Variable first(Tensor(2.0), {.name = "_größe: x/"}), second(Tensor(3.0), {.name = "save/Const"});
  return tuple_of({identity(x[0] * first, "-a b"), identity(x[0] * second, "-a_b"), identity(x[0], "save/restore_all"),
                   x[0], placeholder_with_default(x[0], Shape::unknown_rank())});
}

// Each output of the one export is a reason to refuse one of the calls.
Nest refusals(In) {
  const Graph graph;
  const Graph::Scope building(graph);
  const Nest good{{"id", longs({0, 1}, {1, 2})},          {"weight", reals({1, 2}, {1, 2})}, {"cell", longs({0, 1})},
                  {"mask", flags({true, false}, {1, 2})}, {"byte", texts({"255"})},          {"label", texts({"a"})}};
  Nest x;
  for (const std::string& key : good.keys()) {
    const Tensor& example = good.at(key);
    x.set(key, placeholder(example.dtype(),
                           key == "cell" ? example.shape() : Shape{-1, -1}.slice(0, example.shape().rank())));
  }
  const FeatureColumn column = weighted_categorical_column(categorical_column_with_identity("id", 3), "weight");
  const auto labels = std::make_shared<Vocabulary>(std::vector<std::string>{"a"}, "labels");
  const Tensors outputs{input_layer(x, {indicator_column(column)}),
                        gather_nd(reals({1, 2, 3, 4}, {2, 2}), x.at("cell")), boolean_mask(x.at("id"), x.at("mask")),
                        string_to_number(x.at("byte"), DType::kUInt8),
                        lookup_ids(x.at("label"), labels, {.error = "is unknown."})};
  simple_save(Session(graph), "refusals", x, tuple_of(outputs));
  compare_call("refusals", kDefaultSignatureKey, good);
  const auto refuse = [&](const std::string& key, const Tensor& value, const std::string& words) {
    Nest bad = good;
    bad.set(key, value);
    compare_refusal("refusals", bad, words);
  };
  refuse("id", longs({0, 17}, {1, 2}), "17");
  refuse("weight", reals({1}, {1, 1}), "one weight");
  refuse("cell", longs({0, 2}), "outside its axis");
  refuse("mask", flags({true, false}, {2, 1}), "mask does not match");
  refuse("byte", texts({"256"}), "256");
  refuse("label", texts({"a", "zebra"}), "zebra");
  return {};
}

const Family kFamily("lowering", [] {
  const Tensor numbers = ints({3, -20, 0, 7, 7, 11, 7, -1, 300, 2, 1, 5}, {3, 4});
  const Tensor words = texts({"a", "", "c", "", "", "", "x", "b", "b"}, {3, 3});
  Cases cases{
      {"bool", {cast(numbers, DType::kBool)}, move_elements},
      {"string", {as_string(numbers)}, move_elements},
      {"eight_axes", {noise({2, 1, 2, 1, 2, 1, 2, 1}), noise({1, 2, 1, 2, 1, 2, 1, 2})}, with_eight_axes},
      {"networks_in_float64", {noise({2, 6, 7, 2}), noise({2, 2, 2, 3})}, in_float64},
      {"contractions", {noise({2, 3, 3}), noise({1, 3}), noise({4, 1, 1, 3})}, contractions},
      {"not_a_number",
       {reals({1, kNaN, 3, -2, kNaN, 0}, {2, 3})},
       [](In x) {
         return tuple_of({top_k(x[0], 2).indices, argmax(x[0], 1), reduce_max(x[0], {0}), maximum(x[0], 0), relu(x[0]),
                          sign(x[0]), cast(x[0], DType::kUInt8)});
       },
       Ways::kAllWays,
       /*differentiate=*/false},
      {"scalars",
       {flags({true}, {}), noise({})},
       [](In x) { return tuple_of({where(x[0]), reduce_sum(x[1]), transpose(x[1])}); }},
      {"repeated_axes", {noise({2, 3, 2})}, [](In x) { return reduce_max(x[0], {{2, -1, 0}}); }},
      {"integer_spellings",
       {texts({"+7", " 12.00 ", "-3."})},
       [](In x) { return string_to_number(x[0], DType::kInt64); }},
      {"columns",
       {words, reals({2, 0, -1, 0, 0, 0, 1, 0, 0.5}, {3, 3}), longs({7, -1, -1, -1, 2, 4}, {3, 2})},
       through_columns,
       Ways::kGraphOnly,
       /*differentiate=*/false},
      {"sparse_steps", {noise({3, 2}), noise({3}), longs({5, 2, 5, 9})}, sparse_steps},
      {"nested_control",
       {noise({3}), texts({"b", "?", "a"})},
       nested_control,
       Ways::kGraphOnly,
       /*differentiate=*/false},
      {"branches_of_nothing", {flags({false}, {})}, branches_of_nothing, Ways::kGraphOnly},
      {"seeded_draws", {}, seeded_draws, Ways::kGraphOnly},
      {"bytes", {texts({"é a", "", {"\1\0\2 long", 8}, "abcdef", "more than eight"})}, from_bytes},
      {"odd_names", {noise({2})}, odd_names, Ways::kGraphOnly},
      {"refusals", {}, refusals, Ways::kEagerOnly},
  };
  for (const DType dtype : {DType::kUInt8, DType::kInt32, DType::kInt64, DType::kFloat32, DType::kFloat64}) {
    cases.push_back(
        {std::string(format_as(dtype)), {cast(numbers, dtype)}, compute, Ways::kAllWays, /*differentiate=*/false});
  }
  return cases;
});

}  // namespace
}  // namespace reckon::parity
