#include <algorithm>
#include <atomic>
#include <limits>
#include <set>

#include "data/reading.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum DType;

Dataset range(int64_t stop) { return Dataset::range(stop); }

Dataset count_to(int limit) {
  const auto make = [limit] {
    return [limit, i = 0]() mutable -> std::optional<Nest> {
      return i < limit ? std::optional(Tensor(i++)) : std::nullopt;
    };
  };
  return Dataset::from_generator(make, tensor_spec({}, kInt64));
}

// [], [1], [1, 2], ...
Dataset stairs(int64_t count) {
  return range(count).host_map([](const Tensor& n) { return constant(all_numbers(Dataset::range(1, n + 1))); },
                               tensor_spec({-1}, kInt64));
}

Tensor noise(const Nest&) { return cast(random_uniform({}) * 1e7, kInt64); }

TEST(Sources, RangeCountsInBothDirectionsAndNeverOverflows) {
  constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
  EXPECT_THAT(all_numbers(Dataset::range(2, 9, 3)), ElementsAre(2, 5, 8));
  EXPECT_THAT(all_numbers(Dataset::range(5, 1, -2)), ElementsAre(5, 3));
  EXPECT_THAT(all_numbers(Dataset::range(5, 1)), ElementsAre());
  EXPECT_THAT(all_numbers(Dataset::range(-kMost - 1, kMost, kMost)), ElementsAre(-kMost - 1, -1, kMost - 1));
  EXPECT_TRUE(throws([] { Dataset::range(0, 5, 0); }, {"step is 0"}));
  EXPECT_TRUE(throws([] { Dataset::range(2.5); }, {"integer scalars", "float32"}));
}

TEST(Sources, EachPassGetsANewGeneratorWhoseElementsAreChecked) {
  EXPECT_THAT(all_numbers(count_to(3).repeat(2)), ElementsAre(0, 1, 2, 0, 1, 2));
  const auto pairs = [] { return [] { return Nest(zeros({2})); }; };
  EXPECT_TRUE(throws([&] { (void)Dataset::from_generator(pairs, tensor_spec({3})).begin(); },
                     {"generator gave float32 [2]", "float32 [3]"}));
  EXPECT_TRUE(
      throws([&] { (void)Dataset::from_generator(pairs, {{"x", tensor_spec({2})}}).begin(); }, {"{x: float32 [2]}"}));
}

TEST(Sources, NumpyInputBatchesAcrossEpochs) {
  const Tensor x = constant<int64_t>({1, 2, 3});
  EXPECT_THAT(all_printed(numpy_input_fn({{"x", x}}, x * 2, {.batch_size = 4, .num_epochs = 2})()),
              ElementsAre("({x: [1, 2, 3, 1]}, [2, 4, 6, 2])", "({x: [2, 3]}, [4, 6])"));
  const std::vector<int64_t> all = all_numbers(range(50));
  const std::vector<int64_t> shuffled = all_numbers(numpy_input_fn(constant(all), {}, {.shuffle = true})());
  EXPECT_TRUE(shuffled != all && std::ranges::is_permutation(shuffled, all));
  EXPECT_TRUE(throws([&] { numpy_input_fn(x, zeros({2})); }, {"numpy_input_fn", "3 and 2"}));
}

TEST(Stages, AFunctionMayTakeAndGiveTheItemsOfATuple) {
  const Dataset pairs = range(3).enumerate(10);
  const auto swap = [](const Tensor& a, const Tensor& b) { return std::pair(Nest{{"b", b}}, a); };
  EXPECT_THAT(all_printed(pairs.filter([](const Nest&, const Nest& b) { return greater(b, 1); }).map(swap)),
              ElementsAre("({b: 2}, 12)"));
  const auto nested = [](const Tensor& n) {
    return std::tuple(n, std::map<std::string, int>{{"a", 1}}, std::string("x"));
  };
  EXPECT_THAT(all_printed(range(1).map(nested)), ElementsAre(R"((0, {a: 1}, "x"))"));
  EXPECT_TRUE(throws([&] { (void)range(3).map(swap); }, {"tuples of 2", "int64 []"}));
}

TEST(Stages, HostFunctionsSeeValues) {
  const Dataset words =
      range(6)
          .host_filter([](const Tensor& n) { return n.item<int>() % 2 == 1; })
          .host_map([](const Tensor& n) { return std::string(n.item<int>(), 'x'); }, tensor_spec({}, kString));
  EXPECT_THAT(strings(*words.batch(9).begin()), ElementsAre("x", "xxx", "xxxxx"));
  EXPECT_TRUE(throws([] { (void)range(1).host_map([](const Nest& n) { return n; }, tensor_spec({})).begin(); },
                     {"host_map gave int64 []", "float32 []"}));
  EXPECT_TRUE(throws<FailedPrecondition>(
      [] { (void)range(1).filter([](const Tensor& n) { return n.item<int>() > 0; }); }, {"Use host_filter"}));
}

TEST(Stages, ZipConcatenateAndShard) {
  EXPECT_THAT(all_printed(Dataset::zip({range(2), stairs(3)})), ElementsAre("(0, [])", "(1, [1])"));
  EXPECT_THAT(all_printed(Dataset::zip({{"b", range(1)}, {"a", Dataset::from_tensors(Tensor("x"))}})),
              ElementsAre("{a: \"x\", b: 0}"));
  const Dataset joined =
      Dataset::from_tensor_slices(zeros({1, 2}, kInt64)).concatenate(Dataset::from_tensors(ones({3}, kInt64)));
  EXPECT_EQ(joined.element_spec().tensor().shape(), (Shape{-1}));
  EXPECT_THAT(all_printed(joined.shuffle(1)), ElementsAre("[0, 0]", "[1, 1, 1]"));
  EXPECT_THAT(all_numbers(range(8).shard(3, 1).take(-1)), ElementsAre(1, 4, 7));
  EXPECT_TRUE(
      throws([] { (void)range(1).concatenate(Dataset::from_tensors(Tensor(1.5))); }, {"int64 [] and float32 []"}));
  EXPECT_TRUE(throws([] { (void)range(1).shard(2, 2); }, {"index is 2", "num_shards is 2"}));
}

TEST(Stages, PaddedBatchPadsToTheLongestOrAsTold) {
  EXPECT_THAT(all_printed(stairs(3).padded_batch(2)), ElementsAre("[[0], [1]]", "[[1, 2]]"));
  const Dataset fixed =
      stairs(3).padded_batch(2, {.padded_shapes = {3}, .padding_values = Tensor(-1), .drop_remainder = true});
  EXPECT_EQ(fixed.element_spec().tensor().shape(), (Shape{2, 3}));
  EXPECT_THAT(all_printed(fixed), ElementsAre("[[-1, -1, -1], [1, -1, -1]]"));

  const RaggedTensor tags{constant<int>({7}), constant<int64_t>({0, 1})};
  const Dataset one =
      Dataset::from_tensors(Nest::tuple({{{"grid", constant<std::string>({"a"}, {1, 1})}, {"tags", tags}}, Tensor(5)}));
  const std::string expected = R"(({grid: [[["a", "_"], ["_", "_"]]], tags: ragged([7], [0, 1])}, [5]))";
  const Nest blank = {{"grid", Tensor("_")}};
  EXPECT_THAT(all_printed(one.padded_batch(1, {{{"grid", {2, 2}}}, blank})), ElementsAre(expected));
  EXPECT_THAT(all_printed(one.padded_batch(1, {{{2, 2}, {}}, Nest::tuple({blank, Tensor(0)})})), ElementsAre(expected));

  EXPECT_TRUE(throws([] { all_numbers(stairs(4).padded_batch(4, {.padded_shapes = {{2}}})); }, {"shape [3] to [2]"}));
  EXPECT_TRUE(
      throws([&] { (void)one.padded_batch(1, {.padded_shapes = {{"grid", {2}}}}); }, {"\"grid\"", "[1, 1] to [2]"}));
  EXPECT_TRUE(
      throws([&] { (void)one.padded_batch(1, {.padded_shapes = {{"grit", {2, 2}}}}); }, {"Did you mean \"grid\""}));
  EXPECT_TRUE(throws([&] { (void)one.padded_batch(1, {.padded_shapes = {{2, 2}}}); }, {"1 padded_shapes for 2"}));
  EXPECT_TRUE(
      throws([&] { (void)one.padded_batch(1, {.padding_values = Tensor(0)}); }, {"\"grid\" needs a string scalar"}));
}

TEST(Stages, UnbatchUndoesBatch) {
  const RaggedTensor words{constant<std::string>({"a", "b", "c"}), constant<int64_t>({0, 2, 2, 3})};
  const Dataset rows = Dataset::from_tensor_slices(Nest::tuple({words, seeded({3, 2}, 1)}));
  EXPECT_EQ(all_printed(rows.batch(2).unbatch()), all_printed(rows));
  EXPECT_THAT(all_numbers(stairs(4).unbatch()), ElementsAre(1, 1, 2, 1, 2, 3));
  EXPECT_THAT(all_printed(stairs(3).padded_batch(2).unbatch()), ElementsAre("[0]", "[1]", "[1, 2]"));
  EXPECT_TRUE(throws([] { (void)range(2).unbatch(); }, {"unbatch cannot slice a scalar"}));
  EXPECT_TRUE(throws([] { all_numbers(Dataset::zip(stairs(2), stairs(3).skip(1)).unbatch()); }, {"0 and 1"}));
}

TEST(Stages, MapAndBatchIsAMethodAndATransformation) {
  const auto twice = [](const Tensor& n) { return n * 2; };
  EXPECT_THAT(all_printed(range(3).map_and_batch(twice, 2)), ElementsAre("[0, 2]", "[4]"));
  EXPECT_THAT(all_printed(range(3).apply(map_and_batch(twice, 2, {.drop_remainder = true}))), ElementsAre("[0, 2]"));
}

TEST(Stages, InterleaveTakesTurnsAsTensorFlowDoes) {
  const Dataset sizes = Dataset::from_tensor_slices(constant<int64_t>({2, 0, 3, 0, 1, 4}));
  for (const int64_t calls : {int64_t{1}, kAutotune}) {
    EXPECT_THAT(all_numbers(sizes.interleave([](const Tensor& n) { return Dataset::range(n * 10, n * 11); },
                                             {.cycle_length = 3, .num_parallel_calls = calls})),
                ElementsAre(20, 30, 21, 31, 10, 32, 40, 41, 42, 43));
  }
  const auto copies = [](const Tensor& n) { return Dataset::from_tensors(n).repeat(n.item<int>()); };
  EXPECT_THAT(all_numbers(Dataset::range(1, 6).host_interleave(copies, tensor_spec({}, kInt64), {2, 2})),
              ElementsAre(1, 2, 2, 3, 3, 3, 4, 4, 5, 5, 4, 4, 5, 5, 5));
  EXPECT_THAT(all_numbers(range(3).interleave([](const Nest& n) { return Dataset::range(n); }, {int64_t{1} << 60})),
              ElementsAre(0, 0, 1));
  EXPECT_TRUE(throws<FailedPrecondition>([&] { (void)range(3).flat_map(copies); }, {"Use host_flat_map"}));
  EXPECT_TRUE(throws([&] { all_numbers(range(3).host_flat_map(copies, tensor_spec({}))); }, {"gave int64 []"}));
  EXPECT_TRUE(throws(
      [] { all_numbers(range(1).host_flat_map([](const Nest&) { return stairs(2); }, tensor_spec({0}, kInt64))); },
      {"gave int64 [1]", "int64 [0]"}));
}

TEST(Stages, AFlatMapIsTracedOnceAndItsElementReachesEveryStageInside) {
  int traces = 0;
  const Dataset nested = Dataset::range(1, 4).flat_map([&](const Tensor& outer) {
    ++traces;
    return Dataset::range(outer).flat_map([&](const Tensor& inner) {
      return Dataset::from_tensors(outer).map([&](const Tensor& same) { return same * 10 + inner; });
    });
  });
  EXPECT_THAT(all_numbers(nested), ElementsAre(10, 20, 21, 30, 31, 32));
  EXPECT_EQ(traces, 1);
  EXPECT_THAT(all_numbers(stairs(3).flat_map(Dataset::from_tensor_slices)), ElementsAre(1, 1, 2));
  EXPECT_THAT(all_numbers(range(3).flat_map([](const Nest& n) { return Dataset::range(n).cache().repeat(2); })),
              ElementsAre(0, 0, 0, 1, 0, 1));
}

TEST(Stages, ACacheReadsItsInputOnceIfAPassIsWhole) {
  int calls = 0;
  const Dataset cached = range(3).host_filter([&](const Nest&) { return ++calls > 0; }).cache();
  EXPECT_THAT(all_numbers(cached.take(1).repeat(2)), ElementsAre(0, 0));
  EXPECT_EQ(std::exchange(calls, 0), 2);
  EXPECT_THAT(all_numbers(cached.repeat(2)), ElementsAre(0, 1, 2, 0, 1, 2));
  EXPECT_THAT(all_numbers(cached), ElementsAre(0, 1, 2));
  EXPECT_EQ(calls, 3);
  EXPECT_TRUE(throws<Unimplemented>([] { (void)range(1).cache("rows.tmp"); }, {"rows.tmp", "TFRecordWriter"}));
}

TEST(Stages, EachEagerIterationIsAnotherEpoch) {
  const auto make = [] { return range(50).shuffle(50, {.seed = 1}); };
  const Dataset seeded_order = make(), fixed = range(50).shuffle(50, {.reshuffle_each_iteration = false});
  EXPECT_EQ(all_numbers(seeded_order), all_numbers(make()));
  EXPECT_NE(all_numbers(seeded_order), all_numbers(make()));
  EXPECT_EQ(all_numbers(fixed), all_numbers(fixed));
}

TEST(Stages, SetRandomSeedFixesAShuffleEagerlyAndInAGraph) {
  const auto order = [](uint64_t seed) {
    set_random_seed(seed);
    const Nest batch = range(50).shuffle(50).batch(50).make_one_shot_iterator().get_next();
    return ints(executing_eagerly() ? batch : Session(get_default_graph()).run(batch));
  };
  const auto in_a_graph = [&](uint64_t seed) {
    const Graph::Scope building(Graph{});
    return order(seed);
  };
  EXPECT_EQ(order(1), order(1));
  EXPECT_NE(order(1), order(2));
  EXPECT_EQ(in_a_graph(1), in_a_graph(1));
  EXPECT_NE(in_a_graph(1), in_a_graph(2));
}

TEST(Stages, RandomOpsDifferByElementEpochAndInput) {
  const Dataset inner = range(3).flat_map([](const Nest&) { return range(3).map(noise); });
  const std::vector<int64_t> numbers = Reader(Dataset::zip(inner, inner).repeat(2), {.seed = 1}).read();
  EXPECT_EQ(std::set(numbers.begin(), numbers.end()).size(), 36);
}

TEST(Iterators, CopiesAndCallsShareOnePosition) {
  const Iterator iterator = range(2).make_one_shot_iterator();
  EXPECT_THAT(ints(Iterator(iterator).get_next()), ElementsAre(0));
  EXPECT_THAT(ints(iterator.get_next()), ElementsAre(1));
  EXPECT_TRUE(throws<OutOfRange>([&] { (void)iterator.get_next(); }, {"ended"}));
}

TEST_F(GraphTest, TwoCallsOfGetNextTakeTwoElements) {
  const Iterator iterator = range(5).make_one_shot_iterator();
  const Tensor first = iterator.get_next().tensor() * 10, second = iterator.get_next();
  EXPECT_THAT(ints(run(second)), ElementsAre(0));
  EXPECT_THAT(ints(run(first + second)), ElementsAre(12));
  EXPECT_THAT(ints(run(first)), ElementsAre(30));
  EXPECT_THAT(ints(Session(graph).run(second)), ElementsAre(0));
}

TEST(Positions, EveryStageResumesExactly) {
  const CapturedLog log;
  const auto shuffled_range = [](const Tensor& n) { return Dataset::range(n * 10, n * 11).shuffle(2); };
  const Dataset random = range(7).map(noise, {kAutotune});
  for (const Dataset& dataset : {
           random.repeat(2).prefetch(3),
           random.shuffle(3).prefetch().repeat(2).shuffle(4),
           count_to(3).concatenate(count_to(5).shuffle(2)).repeat(2),
           stairs(5).unbatch().shard(2, 1).enumerate().repeat(2),
           Dataset::zip(random, range(3).repeat()).concatenate(random.enumerate()).padded_batch(3),
           range(5).shuffle(3).interleave(shuffled_range, {3, 2, kAutotune}).repeat(2),
           range(5)
               .map([](const Nest& n) { return n; }, {2})
               .host_flat_map(shuffled_range, tensor_spec({}, kInt64))
               .shuffle(3),
           random.shuffle(4).cache().shuffle(2).repeat(3),
       }) {
    expect_exact_resumes(dataset);
  }
  EXPECT_THAT(log.text(), HasSubstr("A generator cannot seek"));
}

TEST(Positions, ANewProcessFillsTheCacheWithTheSameElements) {
  const auto make = [] { return range(5).map(noise).shuffle(5).cache().repeat(3); };
  Reader before(make()), after(make());
  before.read(7);
  ASSERT_TRUE(after.stream().resume(before.stream().position(), Resume::kIfSame));
  EXPECT_EQ(after.read(), before.read());
}

TEST(Positions, TrainingThatDiesInAUsersFunctionEndsWithTheSameWeights) {
  const auto model_fn = [](const Nest& x, const Nest&, Mode, const HParams&) {
    const Tensor loss = reduce_mean(square(layers::dense(x, 1) - 1));
    return EstimatorSpec{.loss = loss, .train_op = SGD().minimize(loss, global_step())};
  };
  std::atomic<int> calls_left = 1'000'000;
  const auto input_fn = [&] {
    return range(9)
        .shuffle(4)
        .interleave([](const Nest& n) { return Dataset::range(n); }, {3})
        .host_filter([&](const Nest&) { return --calls_left < 0 ? throw std::runtime_error("gone") : true; })
        .map([](const Nest& n) { return cast(n, kFloat32) * random_uniform({2}); }, {kAutotune})
        .repeat(3)
        .batch(4)
        .prefetch(2);
  };
  const Scratch scratch;
  const CapturedLog log;
  const RunConfig config{.tf_random_seed = 1, .save_checkpoints_steps = 5};
  const Estimator whole(model_fn, {scratch.path("whole"), config}), cut(model_fn, {scratch.path("cut"), config});
  EXPECT_EQ(whole.train(input_fn).steps, 27);
  calls_left = 50;
  EXPECT_TRUE(throws<std::runtime_error>([&] { cut.train(input_fn); }, {"gone"}));
  calls_left = 1'000'000;
  EXPECT_LE(cut.train(input_fn).steps, 17);
  EXPECT_EQ(floats(cut.get_variable_value("dense/kernel")), floats(whole.get_variable_value("dense/kernel")));
}

TEST(Positions, ThatOfAnotherInputIsRefused) {
  const CapturedLog log;
  const auto fits = [](const Dataset& saved, const Dataset& other) {
    Reader before(saved);
    before.read(3);
    return Reader(other).stream().resume(before.stream().position(), Resume::kIfSame);
  };
  const auto up_to = [](const Nest& n) { return Dataset::range(n); };
  EXPECT_FALSE(fits(range(5), range(6)));
  EXPECT_FALSE(fits(range(9).shard(2, 0), range(9).shard(2, 1)));
  EXPECT_FALSE(fits(range(9).skip(5), range(9).take(5)));
  EXPECT_FALSE(fits(count_to(5), count_to(2)));
  EXPECT_FALSE(fits(range(5).cache(), range(6).cache()));
  EXPECT_FALSE(fits(range(5).interleave(up_to, {2}), range(5).interleave(up_to, {3})));
  EXPECT_TRUE(fits(range(5).map(noise), range(5).map(noise, {4}).prefetch()));
}

}  // namespace
}  // namespace reckon
