// How layers and modules keep their variables. Their numbers are compared with TF's in parity/.
#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"
#include "support/variables.h"

namespace reckon {
namespace {

using testing::ElementsAre;

class Gain : public Layer {
  void build(const Shape& input_shape) override {
    gain_ = get_variable("gain", {input_shape.back()}, {.initializer = ones_initializer()});
  }
  Tensor call(const Tensor& inputs, bool) override { return inputs * gain_; }

  Variable gain_;
};

// Objects and functions of one kind side by side, and a layer that only training calls.
class Mixed : public Model {
  Tensor call(const Tensor& inputs, bool training) override {
    const Tensor x = training ? in_training_(inputs) : inputs;
    return gain_(layers::dense(first_(x), 1, {.use_bias = false}));
  }

  layers::Dense in_training_{2, {.use_bias = false}};
  layers::Dense first_{3, {.use_bias = false, .kernel_regularizer = l2_regularizer(0.5)}};
  Gain gain_;
};

TEST(Module, FindsItsVariablesAgainWhicheverPathACallTakes) {
  Mixed model;
  EXPECT_TRUE(model.variables().empty());
  const Tensor x = ones({1, 2}), before = model(x);
  model(x, /*training=*/true);
  EXPECT_EQ(floats(model(x)), floats(before));
  EXPECT_THAT(names_of(model.variables()),
              ElementsAre("model/dense/kernel", "model/dense_1/kernel", "model/layer/gain", "model/dense_2/kernel"));
  EXPECT_EQ(model.count_params(), 6 + 3 + 1 + 4);
  EXPECT_FLOAT_EQ(model.regularization_loss().item<float>(), l2_loss(model.variables()[0]).item<float>());
}

TEST(Module, ListsTheVariablesOfALayerThatWasBuiltElsewhere) {
  layers::Dense shared(2, {.use_bias = false, .name = "shared"});
  shared(ones({1, 2}));
  layers::Lambda outer([&](const Tensor& x) { return shared(shared(x)) * get_variable("own", {}); });
  outer(ones({1, 2}));
  EXPECT_THAT(names_of(outer.trainable_variables()), ElementsAre("lambda/own", "shared/kernel"));
}

struct Coder : Module {
  Tensor encode(const Tensor& x) {
    const Call call(*this);
    return layers::dense(x * gain, 2, {.use_bias = false});
  }
  Tensor decode(const Tensor& x) {
    const Call call(*this);
    return layers::Dense(2, {.use_bias = false})(layers::dense(x, 2, {.use_bias = false}));
  }
  Tensor both(const Tensor& x) {
    const Call call(*this);
    return layers::dense(decode(encode(layers::dense(x, 2, {.use_bias = false}))), 2, {.use_bias = false});
  }

  Variable gain{1.0, {"gain"}};
};

TEST(Module, MethodsTemporariesAndMembersEachKeepTheirOwnVariables) {
  Coder coder;
  const Tensor x = ones({1, 2}), inner = coder.decode(coder.encode(x)), outer = coder.both(x);
  EXPECT_EQ(floats(coder.both(x)), floats(outer));
  EXPECT_EQ(floats(coder.decode(coder.encode(x))), floats(inner));
  EXPECT_THAT(names_of(coder.trainable_variables()),
              ElementsAre("module/dense/kernel", "module/dense_1/kernel", "module/dense_2/kernel",
                          "module/dense_3/kernel", "module/dense_4/kernel", "gain"));

  layers::Lambda careless([](const Tensor& v) { return v * Variable(2.0); });
  careless(x);
  EXPECT_TRUE(throws([&] { careless(x); }, {"lambda/Variable", "get_variable()"}));
}

TEST(Module, OneThatWasCalledEagerlyKeepsItsWeightsInAGraph) {
  Mixed model;
  const Tensor x = ones({1, 2}), expected = model(x);
  const Graph graph;
  const Graph::Scope building(graph);
  EXPECT_THAT(floats(Session(graph).run(model(x))), near(floats(expected)));
  EXPECT_TRUE(all_variables().empty());
  EXPECT_TRUE(throws<FailedPrecondition>([&] { model(x, /*training=*/true); }, {"first called eagerly"}));
}

TEST(Module, AnEagerLoopSharesItsLayersAsAGraphsDoes) {
  layers::Lambda rnn([](const Tensor& x) {
    const auto cell = [](const Nest& h) {
      return layers::Dense(2)(layers::dense(layers::dense(h, 2), 2, {.name = "cell"}));
    };
    return layers::dense(while_loop([](const Nest&) { return true; }, cell, x, {.maximum_iterations = 3}), 1);
  });
  EXPECT_EQ(floats(rnn(ones({1, 2}))), floats(rnn(ones({1, 2}))));
  EXPECT_EQ(rnn.variables().size(), 8);
}

TEST(Module, TrainingReachesInnerLayersAndWeightsAreSaved) {
  const auto make = [](const char* name) {
    return Sequential(name, layers::Dense(4), layers::BatchNormalization({.momentum = 0.5}), layers::Dropout(0.5));
  };
  Sequential model = make("one"), copy = make("other");
  const Tensor x = seeded({32, 3}, 1), fresh = model(x);
  EXPECT_EQ(std::ranges::count(floats(fresh), 0), 0);
  EXPECT_GT(std::ranges::count(floats(model(x, true)), 0), 32);
  EXPECT_NE(floats(model(x)), floats(fresh)) << "the moving averages have moved";

  const Scratch scratch;
  EXPECT_TRUE(throws<FailedPrecondition>([&] { copy.load_weights(scratch.path("w")); }, {"Call it once"}));
  model.save_weights(scratch.path("w"));
  copy(x);
  copy.load_weights(scratch.path("w"));
  EXPECT_EQ(floats(copy(x)), floats(model(x)));
}

TEST(Module, OneObjectServesAnEstimatorsGraphs) {
  Sequential model(layers::Dense(1, {.kernel_regularizer = l1_regularizer(1e-4)}));
  const Scratch scratch;
  const Estimator estimator(
      [&](const Nest& x, const Nest& y, Mode, const HParams&) {
        const Tensor error = losses::mean_squared_error(y, model(x)), loss = error + losses::get_regularization_loss();
        return EstimatorSpec{.loss = loss,
                             .train_op = SGD({.learning_rate = cosine_decay(0.5, 100)}).minimize(loss, global_step())};
      },
      {.model_dir = scratch.path()});
  const auto input = [] { return Nest::tuple({seeded({16, 1}, 1), 2 * seeded({16, 1}, 1)}); };
  estimator.train(input, {.steps = 100});
  EXPECT_NEAR(estimator.evaluate(input, {.steps = 1}).at("loss"), 2e-4, 1e-5);
  EXPECT_NEAR(estimator.get_variable_value("sequential/dense/kernel").item<float>(), 2, 1e-3);
  EXPECT_TRUE(throws<FailedPrecondition>([&] { model(ones({1, 1})); }, {"in a graph"}));
}

TEST(Module, TrainingWarnsOfWhatItWouldLose) {
  const CapturedLog log;
  const Scratch scratch;
  const Variable outside(1.0, {"outside"});
  const auto model_fn = [&](const Nest& x, const Nest&, Mode) {
    const Tensor loss = reduce_sum(layers::batch_normalization(x, {.training = true}) * outside);
    const auto step = [&] { return SGD().minimize(loss, global_step(), {outside}); };
    return EstimatorSpec{.loss = loss, .train_op = cond(is_finite(loss), step, [] { return group({}); })};
  };
  EXPECT_EQ(
      Estimator(model_fn, {.model_dir = scratch.path()}).train([] { return Nest(ones({2, 1})); }, {.steps = 2}).steps,
      2);
  EXPECT_THAT(log.text(), testing::HasSubstr("\"outside\", which no checkpoint will hold"));
  EXPECT_THAT(log.text(), testing::HasSubstr("leaves out \"batch_normalization/moving_mean\""));
}

TEST_F(GraphTest, TwoLayersDoNotShareByAccident) {
  const Tensor x = ones({1, 2});
  layers::Dense(1)(x);
  layers::dense(x, 1);
  layers::Dense(1, {.name = "top"})(x);
  EXPECT_EQ(trainable_variables().size(), 6);
  EXPECT_TRUE(throws([&] { layers::Dense(1, {.name = "top"})(x); }, {"top/kernel exists already"}));
}

TEST_F(GraphTest, AFedFlagSwitchesBatchNormAndDropout) {
  const Tensor training = placeholder_with_default(false, {}), x = constant<float>({1, 3}, {2, 1});
  const Tensor normal = layers::batch_normalization(x, {.momentum = 0, .epsilon = 1e-9, .training = training});
  const Tensor update = group(get_collection(kUpdateOps));
  run(update);
  EXPECT_THAT(floats(run(normal)), near({1, 3}));
  EXPECT_THAT(floats(run(normal, {{training, true}})), near({-1, 1}));
  run(update, {{training, true}});
  EXPECT_THAT(floats(run(normal)), near({-1, 1}));

  const Tensor kept = reduce_min(layers::dropout(ones({99}), {.training = training}));
  EXPECT_THAT(floats(run(kept)), near({1}));
  EXPECT_THAT(floats(run(kept, {{training, true}})), near({0}));
}

TEST_F(GraphTest, LayersKeepStaticShapesAndNameWrongOnes) {
  const Tensor ids = placeholder(DType::kInt32, {-1, -1}), images = placeholder(DType::kFloat32, {-1, 8, 8, 3});
  EXPECT_EQ(layers::dense(layers::embedding(ids, 9, 4), 5).shape(), Shape({-1, -1, 5}));
  EXPECT_EQ(layers::flatten(layers::max_pooling2d(layers::conv2d(images, 2, {3, 1}), 2)).shape(), Shape({-1, 24}));
  EXPECT_TRUE(throws([&] { layers::dense(cast(ids, DType::kFloat32), 1); }, {"dense", "[?, ?]", "ensure_shape"}));
  EXPECT_TRUE(throws([&] { layers::conv1d(images, 1, 3); }, {"conv1d", "rank 3", "[?, 8, 8, 3]"}));
  EXPECT_TRUE(throws([&] { layers::embedding(images, 9, 4); }, {"integer ids"}));
  EXPECT_TRUE(throws([] { layers::BatchNormalization({.training = true}); }, {"in each call"}));
  EXPECT_TRUE(throws([] { piecewise_constant({5, 5}, {1, 2, 3}); }, {"must increase"}));
  EXPECT_TRUE(throws([] { polynomial_decay(1, 0); }, {"decay_steps is 0"}));
}

TEST(Initializers, VarianceScalingHasItsVariance) {
  const auto variance = [](const Initializer& initializer) {
    return reduce_mean(square(initializer({3, 3, 40, 160}, DType::kFloat32))).item<double>();
  };
  EXPECT_NEAR(variance(he_normal_initializer(1)) * 360, 2, 0.04);
  EXPECT_NEAR(variance(he_uniform_initializer(1)) * 360, 2, 0.04);
  EXPECT_NEAR(variance(glorot_normal_initializer(1)) * 900, 1, 0.02);
  EXPECT_NEAR(variance(variance_scaling_initializer({3, Fan::kOut, Distribution::kUntruncatedNormal, 1})) * 1440, 3,
              0.06);
}

}  // namespace
}  // namespace reckon
