#include <algorithm>
#include <cmath>

#include "../../bench/networks.h"
#include "runtime/runner.h"
#include "support/allocations.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

class FusedLoopsTest : public GraphTest {
 protected:
  void TearDown() override { set_num_threads(0); }

  // An input of this shape, of which the first `unknown` sizes are not known to the graph.
  Tensor input(const Shape& shape, int unknown = 1) {
    Shape known = shape;
    for (int axis = 0; axis < std::min(unknown, shape.rank()); ++axis) known = known.with(axis, Shape::kUnknown);
    const Tensor x = placeholder(DType::kFloat32, known);
    feeds.emplace_back(x, seeded(shape, feeds.size() + 1));
    return x;
  }

  static Tensors with_gradients(const Tensor& y, const Tensors& sources) {
    Tensors results = gradients(reduce_sum(sin(y)), sources);
    std::erase_if(results, [](const Tensor& gradient) { return !gradient.defined(); });
    results.push_back(y);
    return results;
  }

  void expect_as_without_the_pass(const Tensors& fetches, float tolerance = 3e-5F) {
    Session plain(graph, {.seed = 1, .passes = {.fuse_loops = false}}), fused(graph, {.seed = 1});
    plain.initialize_variables();
    fused.initialize_variables();
    for (int run = 0; run < 2; ++run) {
      const Tensors expected = plain.run(Nest::tuple({fetches.begin(), fetches.end()}), feeds).flatten();
      const Tensors actual = fused.run(Nest::tuple({fetches.begin(), fetches.end()}), feeds).flatten();
      for (size_t i = 0; i < fetches.size(); ++i) {
        ASSERT_EQ(actual[i].shape(), expected[i].shape()) << "result " << i;
        const std::vector<float> got = floats(actual[i]), wanted = floats(expected[i]);
        float largest = 1, error = 0;
        for (size_t j = 0; j < got.size(); ++j) {
          largest = std::max(largest, std::abs(wanted[j]));
          error = std::isnan(got[j]) ? INFINITY : std::max(error, std::abs(got[j] - wanted[j]));
        }
        ASSERT_LE(error, tolerance * largest) << "result " << i;
      }
    }
  }

  std::vector<std::string_view> ops_of(const Tensors& fetches) {
    Tensors fed;
    for (const auto& [x, value] : feeds) fed.push_back(x);
    return session.runner().plan(fetches, fed).ops();
  }

  Feeds feeds;
};

TEST_F(FusedLoopsTest, AHandWrittenLayerNormIsOneLoopEachWay) {
  for (const int unknown : {0, 1, 2}) {
    const Tensor x = input({7, 90, 48}, unknown), gamma = input({48}, 0), beta = input({48}, 0);
    const auto [mean, variance] = moments(x, {2}, {.keepdims = true});
    const Tensors results = with_gradients((x - mean) * (rsqrt(variance + 1e-3) * gamma) + beta, {x, gamma, beta});
    expect_as_without_the_pass(results);
    EXPECT_THAT(ops_of({results.back()}), Contains("FusedLoop").Times(1));
    EXPECT_LE(std::ranges::count(ops_of(results), "FusedLoop"), 3);  // The loss has one too.
  }
}

TEST_F(FusedLoopsTest, BatchNormGivesItsSecondGradients) {
  for (const int64_t axis : {1, 3}) {
    const Tensor x = input({9, 12, 11, 20});
    const Tensor y = tanh(layers::batch_normalization(x, {.axis = axis, .training = true}));
    expect_as_without_the_pass(with_gradients(with_gradients(y, {x})[0], {x}), 2e-4F);
  }
}

TEST_F(FusedLoopsTest, AttentionKeepsItsMaskAndItsDropout) {
  const Tensor scores = input({3, 2, 50, 50}), words = input({3, 1, 1, 50});
  const Tensor shares = dropout(softmax(where(less(words, 0.5), scores / 8, -1e4)), 0.1);
  expect_as_without_the_pass(with_gradients(shares, {scores}));
  EXPECT_THAT(ops_of({shares}), Contains("FusedLoop").Times(1));
}

TEST_F(FusedLoopsTest, RandomProgramsGiveWhatTheirOpsDo) {
  const RandomStream stream(1);
  uint64_t draws = 0;
  const auto below = [&](size_t bound) { return static_cast<int64_t>(stream.below(draws++, bound)); };
  for (int trial = 0; trial < 120; ++trial) {
    SCOPED_TRACE(trial);
    feeds.clear();
    const int64_t batch = 1 + below(4), height = 30 + below(20), width = std::array{1, 16, 23, 70, 128}[below(5)];
    const auto unknown = static_cast<int>(below(4));
    Tensors values{input({batch, height, width}, unknown),
                   input({batch, height, width}, unknown),
                   input({1, height, width}, unknown),
                   input({batch, height, 1}),
                   input({batch, 1, width}),
                   input({width}, 0)};
    const Tensors sources = values;
    for (int step = 0; step < 14; ++step) {
      const Tensor x = values[values.size() - 1 - below(3)], y = values[below(values.size())];
      const std::vector<std::function<Tensor()>> ops{
          [&] { return x + y; },
          [&] { return y - x; },
          [&] { return x * tanh(y); },
          [&] { return x / (square(y) + 1); },
          [&] { return gelu(x) + sources[0]; },
          [&] { return add_n({x, -x * 0.5, sigmoid(x)}); },
          [&] { return where(less(sources[4], 0), x, pow(tanh(y), 3)); },
          [&] { return softmax(x) + 0.1 * log_softmax(y); },
          [&] { return reduce_mean(x, {-1, /*keepdims=*/true}); },
          [&] { return x - reduce_mean(reshape(x, {-1, dimension(x, -1)}), {.axis = 0}); },
          [&] { return y + reduce_mean(x); },
          [&] { return reshape(exp(-square(reshape(x, {-1, dimension(x, -1)}))), Sizes(shape(x))); },
          [&] { return stop_gradient(x) * 0.5 + identity(y); },
          [&] { return cos(x); }};
      values.push_back(ops[below(ops.size())]());
    }
    Tensors results = with_gradients(values.back(), sources);
    results.push_back(values[sources.size() + below(13)]);
    expect_as_without_the_pass(results, 2e-4F);
  }
}

TEST_F(FusedLoopsTest, ALoopFollowsShapesThatChangeOrBroadcast) {
  const Tensor x = input({5, 64}), y = input({5, 64});
  const Tensors results = with_gradients(square(x) * exp(y) + x, {x, y});
  Session plain(graph, {.passes = Passes::none()});
  for (const auto [x_rows, y_rows] : {std::pair(5, 5), {1, 40}, {40, 1}, {0, 0}, {300, 300}, {1, 1}, {5, 5}}) {
    feeds = {{x, seeded({x_rows, 64}, 1)}, {y, seeded({y_rows, 64}, 2)}};
    for (const Tensor& result : results) {
      EXPECT_THAT(floats(run(result, feeds)), near(floats(plain.run(result, feeds)), 1e-4F));
    }
  }
  feeds = {{x, seeded({5, 64}, 1)}, {y, seeded({4, 64}, 2)}};
  for (const Tensor& result : results) {
    EXPECT_THAT([&] { run(result, feeds); }, ThrowsMessage<InvalidArgument>(HasSubstr("Mul")));
  }
}

TEST_F(FusedLoopsTest, ALoopWaitsForWhatItsMembersWaitFor) {
  const Variable count(Tensor(0.0));
  const Tensor doubled = input({40, 64}) * 2;
  const Tensor counted = count.read();
  const ControlDependencies after({count.assign_add(1.0)});
  run(relu(doubled) + 1, feeds);
  EXPECT_THAT(floats(run(counted)), near({1}));
}

TEST_F(FusedLoopsTest, AShapeWaitsForWhatItsTensorWaitsFor) {
  const Variable count(Tensor(0.0));
  const Tensor x = input({40, 64}), counted = count.read();
  const Tensor doubled = [&] {
    const ControlDependencies after({count.assign_add(1.0)});
    return x * 2;
  }();
  run(shape(doubled), feeds);
  EXPECT_THAT(floats(run(counted)), near({1}));
}

// A user's hook may fetch in a call's first step, so otherwise a resumed run would not end as an unbroken one.
TEST_F(FusedLoopsTest, ASumHasTheSameBitsWhateverElseIsFetched) {
  for (const int64_t width : {24, 48, 64, 100}) {
    const Tensor x = input({300, width}), squares = square(x);
    const Tensor others = reduce_sum(squares, {.axis = 1}) + reduce_sum(x * 3, {.axis = 1});
    const Tensor bias = input({width}, 0), bias_slope = gradients(reduce_sum(bias_add(x, bias) * x), {bias})[0];
    for (const Tensor& sum : {reduce_sum(squares), reduce_sum(x), reduce_sum(x, {.axis = 0}), bias_slope}) {
      EXPECT_EQ(floats(run(Nest::tuple({sum, others}), feeds).at(0)), floats(run(sum, feeds))) << width;
    }
  }
}

TEST_F(FusedLoopsTest, LoopsOnEitherSideOfTwoWritesStayApart) {
  const Tensor x = input({40, 64}, 0);
  const Variable v(zeros({40, 64}));
  const Tensor first = v.assign(x * 2), second = v.assign_add(ones({40, 64}));
  const ControlDependencies after({second});
  std::vector<float> expected = floats(feeds[0].second);
  for (float& value : expected) value *= 2 * value + 1;
  EXPECT_THAT(floats(run(Nest::tuple({v.read() * x, first}), feeds).at(0)), near(expected));
}

TEST_F(FusedLoopsTest, ALargeResultIsNotOverwrittenWhileAViewOfItIsInUse) {
  const Tensor x = input({600, 128}), kept = reshape(sin(x), {-1});
  Tensor y = x;
  for (int i = 0; i < 4; ++i) y = cos(y);
  const Tensor result = reshape(y, {-1}) - kept;
  std::vector<float> expected = floats(feeds[0].second);
  for (float& v : expected) v = std::cos(std::cos(std::cos(std::cos(v)))) - std::sin(v);
  for (int step = 0; step < 3; ++step) EXPECT_THAT(floats(run(result, feeds)), near(expected));
}

// Float32 has kernels of its own for these, and large tensors are shared among threads.
TEST(LargeTensors, Float32GivesWhatFloat64Does) {
  const Tensor labels = cast(seeded({700}, 2, DType::kFloat32, 0, 99), DType::kInt64);
  const std::vector<std::function<Tensor(const Tensor&)>> ops{
      [](const Tensor& x) { return reduce_sum(x, {.axis = {1, 2}}); },
      [](const Tensor& x) { return reduce_sum(x, {.axis = {2, 3}}); },
      [](const Tensor& x) { return reduce_sum(x, {.axis = {0, 2}}); },
      [](const Tensor& x) { return max_pool2d(x, 3, 2, {.padding = Padding::kSame}); },
      [&](const Tensor& x) { return sparse_softmax_cross_entropy_with_logits(labels, reshape(x, {700, 100})); }};
  const Tensor x = seeded({7, 20, 25, 20}, 1);
  for (const auto& op : ops) {
    EXPECT_THAT(floats(op(x)), near(floats(cast(op(cast(x, DType::kFloat64)), DType::kFloat32)), 1e-4F));
  }
}

TEST(LargeTensors, AreTransposedAndBroadcastAsTheirRowsAre) {
  const Tensor x = seeded({1, 301, 7, 40}, 1), y = seeded({301, 1, 40}, 2);
  const Tensor moved = transpose(x, {0, 1, 3, 2}), sums = x + y;
  for (const int64_t i : {0, 116, 117, 300}) {
    const Tensor row = strided_slice(x, {0, i});
    EXPECT_EQ(floats(strided_slice(moved, {0, i})), floats(transpose(row, {1, 0})));
    EXPECT_EQ(floats(strided_slice(sums, {0, i})), floats(row + strided_slice(y, {i})));
  }
}

class FusedNetworksTest : public FusedLoopsTest, public testing::WithParamInterface<std::string> {
 protected:
  FusedNetworksTest() {
    const networks::Network network = is_resnet ? networks::resnet(16, 1, 24) : networks::bert(128, 48, 100);
    const Shape examples = Shape{16}.concatenate(network.input.shape);
    const Tensor inputs = cast(seeded(examples, 1, DType::kFloat32, 0, is_resnet ? 1 : 99), network.input.dtype);
    const Tensor labels = cast(seeded({16}, 2, DType::kFloat32, 0, 9), DType::kInt64);
    const Nest batch = Dataset::from_tensor_slices(Nest::tuple({inputs, labels})).repeat().batch(8).get_next();
    spec = network(batch.at(0), batch.at(1), Mode::kTrain);
  }

  std::vector<float> losses(const Passes& passes) {
    Session own(graph, {.seed = 1, .passes = passes});
    own.initialize_variables();
    std::vector<float> seen(4);
    for (float& loss : seen) loss = own.run(Nest::tuple({spec.loss, spec.train_op})).flatten()[0].item<float>();
    return seen;
  }

  bool is_resnet = GetParam() == "resnet";
  EstimatorSpec spec;
};

TEST_P(FusedNetworksTest, LearnsAsWithoutThePassAndTheSameWithAnyThreads) {
  set_num_threads(1);
  const std::vector<float> alone = losses({});
  EXPECT_THAT(losses({.fuse_loops = false}), near(alone, 1e-3F));
  set_num_threads(3);
  EXPECT_EQ(losses({}), alone);
}

TEST_P(FusedNetworksTest, AStepHasFewLoopsAndAllocatesNothing) {
  set_num_threads(1);
  Plan& plan = session.runner().plan({spec.train_op});
  EXPECT_LE(std::ranges::count(plan.ops(), "FusedLoop"), is_resnet ? 50 : 27);
  EXPECT_LE(plan.ops().size(), is_resnet ? 460 : 400);
  for (const char* gone : {"Relu", "ReluGrad", "Erf", "Softmax"}) EXPECT_THAT(plan.ops(), Not(Contains(gone)));
  EXPECT_THAT(plan.ops(), Contains("Conv2DBackpropInput").Times(is_resnet ? 8 : 0));

  session.initialize_variables();
  Values results;
  for (int step = 0; step < 40; ++step) plan.run({}, results);
  const int64_t before = allocations_so_far();
  for (int step = 0; step < 3; ++step) plan.run({}, results);
  EXPECT_EQ(allocations_so_far() - before, 0);
}

INSTANTIATE_TEST_SUITE_P(Networks, FusedNetworksTest, testing::Values("resnet", "bert"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace reckon
