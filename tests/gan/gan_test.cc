#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "cli/workspace.h"
#include "estimator/fixture.h"

namespace reckon {
namespace {

using testing::Each;
using testing::ElementsAre;

class Gan : public Workspace {
 protected:
  [[nodiscard]] GANEstimator make(const GANOptions& options, const std::string& name = "model",
                                  uint64_t seed = 1) const {
    return GANEstimator(options, {path(name), {.tf_random_seed = seed}});
  }
};

Tensor scalar_weight(double start) { return get_variable("w", {}, {.initializer = constant_initializer(start)}); }

// Generates g from the input 1, and scores x as d · x. The real data are 3.
GANOptions two_numbers(const gan::TrainSteps& steps = {}) {
  return {.generator_fn = [](const Nest& inputs, Mode) { return scalar_weight(1) * inputs.tensor(); },
          .discriminator_fn = [](const Tensor& data, const Nest&, Mode) { return scalar_weight(0.5) * data; },
          .loss = gan::least_squares_loss(),
          .generator_optimizer = SGD({.learning_rate = 0.2}),
          .discriminator_optimizer = SGD({.learning_rate = 0.05}),
          .train_steps = steps};
}

Input one_and_three() { return Dataset::from_tensors(Nest(ones({4, 1}), ones({4, 1}) * 3)).repeat(50); }

TEST_F(Gan, EachTurnSeesTheTurnsBeforeIt) {
  for (const gan::TrainSteps steps :
       {gan::TrainSteps{1, 1}, {1, 3}, {2, 1}, {1, 1, true}, {3, 2, true}, {1, 2, true}}) {
    const std::string name = fmt::format("{}_{}_{}", steps.generator, steps.discriminator, steps.jointly);
    double g = 1, d = 0.5;
    const auto next_d = [&] { return d - 0.05 * ((3 * d - 1) * 3 + d * g * g); };
    const auto next_g = [&] { return g - 0.2 * (d * g - 1) * d; };
    for (int step = 0; step < 2; ++step) {
      const int64_t together = steps.jointly ? std::min(steps.generator, steps.discriminator) : 0;
      for (int64_t i = 0; i < together; ++i) std::tie(g, d) = std::pair(next_g(), next_d());
      for (int64_t i = together; i < steps.discriminator; ++i) d = next_d();
      for (int64_t i = together; i < steps.generator; ++i) g = next_g();
    }
    const GANEstimator model = make(two_numbers(steps), name);
    model.train(one_and_three, {.steps = 1});
    EXPECT_EQ(model.train(one_and_three, {.steps = 1}).global_step, 2);
    EXPECT_NEAR(model.get_variable_value("Generator/w").item<double>(), g, 1e-6) << name;
    EXPECT_NEAR(model.get_variable_value("Discriminator/w").item<double>(), d, 1e-6) << name;
  }
}

TEST_F(Gan, EachPlayerRunsItsOwnUpdatesAndPaysItsOwnPenalties) {
  const auto counted = [](const Tensor& x) {
    const Variable calls =
        get_variable("calls", {}, {.initializer = zeros_initializer(), .role = VariableRole::kState});
    add_to_collection(kUpdateOps, calls.assign_add(1));
    return x * get_variable("w", {}, {.initializer = ones_initializer(), .regularizer = l2_regularizer(7)}).read();
  };
  GANOptions options = two_numbers({.generator = 2, .discriminator = 3});
  options.generator_fn = [&](const Nest& inputs, Mode) { return counted(inputs); };
  options.discriminator_fn = [&](const Tensor& data, const Nest&, Mode) { return counted(data); };
  options.loss = gan::wasserstein_loss();
  options.generator_optimizer = SGD({.learning_rate = 0});
  options.discriminator_optimizer = SGD({.learning_rate = 0});
  options.eval_metric_ops_fn = [](const gan::GANModel& model) {
    return Metrics{{"gap", metrics::mean(model.real_data - model.generated_data)}};
  };
  const GANEstimator model = make(options);
  model.train(one_and_three, {.steps = 5});
  EXPECT_EQ(model.get_variable_value("Generator/calls").item<int>(), 5 * 2);
  EXPECT_EQ(model.get_variable_value("Discriminator/calls").item<int>(), 5 * 3 * 2);  // On real and generated data.

  const std::map<std::string, double> expected{{"generator_loss", -1 + 7},
                                               {"discriminator_loss", 1 - 3 + 7},
                                               {"loss", 11},
                                               {"real_score", 3},
                                               {"generated_score", 1},
                                               {"gap", 2}};
  EXPECT_EQ(model.evaluate(one_and_three).metrics, expected);
}

TEST(GanLosses, HaveThePapersValues) {
  const gan::GANModel model{.discriminator_real_outputs = constant<float>({2, 0}),
                            .discriminator_gen_outputs = constant<float>({-3, 0.5})};
  const auto of = [&](const gan::Loss& loss) {
    return floats(stack({loss.generator(model), loss.discriminator(model)}));
  };
  const auto soft = [](float a, float b) { return (std::log1p(std::exp(a)) + std::log1p(std::exp(b))) / 2; };
  const float entropy = soft(-2, 0) + soft(-3, 0.5);
  EXPECT_THAT(of(gan::minimax_loss()), near({-entropy, entropy}));
  EXPECT_THAT(of(gan::non_saturating_loss({.label_smoothing = 0.2})), near({soft(3, -0.5), entropy + 0.1F}));
  EXPECT_THAT(of(gan::least_squares_loss()), near({(16 + 0.25) / 4, (1 + 1 + 9 + 0.25) / 4}));
  EXPECT_THAT(of(gan::hinge_loss()), near({1.25, 0.5 + 0.75}));
  EXPECT_THAT(of(gan::wasserstein_loss({.gradient_penalty_weight = 0})), near({1.25, -2.25}));
}

using GanPenalty = GraphTest;

TEST_F(GanPenalty, IsTheSlopesDistanceFromTheTargetBetweenTheTwoExamples) {
  // The slope of x² / 2 is |x|, so from 0 to (3, 4) it goes from 0 to 5.
  const gan::GANModel model{.generated_data = zeros({500, 2}),
                            .real_data = ones({500, 1}) * constant<float>({3, 4}),
                            .discriminate = [](const Tensor& x) { return reduce_sum(square(x), {1}) / 2; }};
  EXPECT_NEAR(run(reduce_mean(gan::gradient_penalties(model))).tensor().item<double>(), 65.0 / 15, 0.5);
  EXPECT_NEAR(run(reduce_mean(gan::gradient_penalties(model, {.target = 5}))).tensor().item<double>(), 1.0 / 3, 0.04);
  EXPECT_THAT(floats(run(gan::gradient_penalties(model, {.target = 5, .one_sided = true}))), Each(0));
}

TEST_F(GanPenalty, HasTheGradientOfFiniteDifferencesThroughEachLayer) {
  const std::map<std::string, Activation> layers{
      {"dense", [](const Tensor& x) { return layers::dense(x, 3, {.activation = relu}); }},
      {"conv2d", [](const Tensor& x) { return layers::conv2d(x, 3, 3, {.strides = 2, .padding = Padding::kSame}); }},
      {"conv2d_transpose", [](const Tensor& x) { return layers::conv2d_transpose(x, 2, 3, {.strides = 2}); }},
      {"leaky_relu", leaky_relu},
      {"layer_norm", [](const Tensor& x) { return layers::layer_normalization(x); }},
      {"batch_norm", [](const Tensor& x) { return layers::batch_normalization(x, {.training = true}); }},
      {"max_pool", [](const Tensor& x) { return layers::max_pooling2d(x, 2); }},
      {"average_pool", [](const Tensor& x) { return layers::average_pooling2d(x, 3, {2, Padding::kSame}); }},
      {"global_pool",
       [](const Tensor& x) { return layers::global_max_pooling(x) + layers::global_average_pooling(x); }},
      {"resize", [](const Tensor& x) { return image::resize(x, {6, 6}); }},
      {"activations",
       [](const Tensor& x) { return elu(x) + selu(x) + gelu(x) + swish(x) + softplus(x) + softmax(x); }}};
  const Tensor images = seeded({3, 4, 4, 2}, 1, DType::kFloat64);
  for (const auto& [name, layer] : layers) {
    const VariableScope scope(name);
    const auto discriminate = [&](const Tensor& x) {
      const Tensor hidden = layer(layers::conv2d(x, 3, 1, {.activation = reckon::tanh}));
      return layers::dense(layers::flatten(tanh(cast(hidden, DType::kFloat64))), 1);
    };
    const Tensor penalty = reduce_mean(
        gan::gradient_penalties({.generated_data = images, .real_data = images, .discriminate = discriminate}));
    const Gradients found = variable_gradients(penalty, trainable_variables(name + '/'));
    EXPECT_GE(found.size(), 3) << name;
    for (const Gradient& gradient : found) {
      const Variable& variable = gradient.variable;
      const Tensor direction = seeded(variable.shape(), 2, DType::kFloat64);
      const auto slope = run(reduce_sum(gradient.dense() * direction)).tensor().item<double>();
      const EagerScope eager;
      const Tensor start = session.get_value(variable);
      const auto at = [&](double step) {
        session.set_value(variable, start + direction * step);
        return session.run(penalty).tensor().item<double>();
      };
      const double step = name == "resize" ? 1e-3 : 1e-6;  // It computes in float32.
      EXPECT_NEAR((at(step) - at(-step)) / (2 * step), slope, step * 10) << variable.name();
      session.set_value(variable, start);
    }
  }
}

TEST_F(GanPenalty, ATransposedConvolutionUndoesTheShapeOfAPlainOne) {
  const Tensor images = placeholder(DType::kFloat32, {-1, 3, 5, 2});
  EXPECT_EQ(layers::conv2d_transpose(images, 7, 4, {.strides = 2, .padding = Padding::kSame}).shape(),
            Shape({-1, 6, 10, 7}));
  EXPECT_EQ(layers::conv2d_transpose(images, 7, {3, 1}, {.strides = 2}).shape(), Shape({-1, 7, 10, 7}));
  const Tensor first = layers::conv2d_transpose(
      images, 1, 2, {.data_format = DataFormat::kChannelsFirst, .kernel_initializer = ones_initializer()});
  EXPECT_EQ(first.shape(), Shape({-1, 1, 6, 3}));
  EXPECT_THAT(floats(run(slice(first, 2, 0, 1), {{images, seeded({1, 3, 5, 2}, 1, DType::kFloat32, 1, 1)}})),
              ElementsAre(3, 6, 3));
}

Tensor ring_centres(const Tensor& modes) {
  const Tensor angles = cast(modes, DType::kFloat32) * (std::numbers::pi / 4);
  return stack({cos(angles), sin(angles)}, 1) * 2;
}

constexpr double kRingStddev = 0.05;

Tensor small_network(Tensor x, int64_t outputs) {
  for (int layer = 0; layer < 3; ++layer) x = layers::dense(x, 64, {.activation = relu});
  return layers::dense(x, outputs);
}

Input ring_batches() {
  const Tensor modes = random_uniform({128}, {.maxval = 8, .dtype = DType::kInt64});
  return Nest::tuple({{{"noise", random_normal({128, 8})}, {"mode", modes}},
                      ring_centres(modes) + random_normal({128, 2}, {.stddev = kRingStddev})});
}

// Of 2,048 points, the share that is within three deviations of each mode.
std::vector<float> ring_shares(const Estimator& model) {
  Tensors points;
  for (const Nest& batch : model.predict(ring_batches, {.yield_single_examples = false})) {
    points.push_back(batch);
    if (points.size() == 16) break;
  }
  const Tensor distances = norm(expand_dims(concat(points, 0), 1) - ring_centres(range(8)), {.axis = 2});
  return floats(reduce_mean(cast(less(distances, 3 * kRingStddev), DType::kFloat32), {0}));
}

GANOptions ring_options(int64_t steps) {
  const gan::Loss plain = gan::non_saturating_loss();
  const auto penalized = [=](const gan::GANModel& model) {
    return plain.discriminator(model) + reduce_mean(gan::gradient_penalties(model, {.one_sided = true})) * 0.3;
  };
  const auto adam = [=] { return Adam({.learning_rate = polynomial_decay(3e-3, steps), .beta_1 = 0.5}); };
  return {.generator_fn = [](const Nest& inputs, Mode) { return small_network(inputs.at("noise"), 2); },
          .discriminator_fn = [](const Tensor& data, const Nest&, Mode) { return small_network(data, 1); },
          .loss = {plain.generator, penalized},
          .generator_optimizer = adam(),
          .discriminator_optimizer = adam()};
}

TEST_F(Gan, CoversAllEightModesOfARing) {
  for (const uint64_t seed : {1, 2, 3}) {
    const GANEstimator model = make(ring_options(2000), std::to_string(seed), seed);
    model.train(ring_batches, {.steps = 2000});
    EXPECT_THAT(ring_shares(model), Each(testing::Gt(0.05))) << seed;
  }
}

TEST_F(Gan, AConditionChoosesTheModeAlsoInAnExport) {
  GANOptions options = ring_options(600);
  const auto with_mode = [](const Tensor& x, const Nest& inputs) {
    return concat({x, one_hot(inputs.at("mode"), 8)}, 1);
  };
  options.generator_fn = [&](const Nest& inputs, Mode) {
    return small_network(with_mode(inputs.at("noise"), inputs), 2);
  };
  options.discriminator_fn = [&](const Tensor& x, const Nest& inputs, Mode) {
    return small_network(with_mode(x, inputs), 1);
  };
  options.loss = gan::wasserstein_loss({.gradient_penalty_weight = 1, .gradient_penalty = {.one_sided = true}});
  options.train_steps.discriminator = 2;
  const GANEstimator model = make(options);
  model.train(ring_batches, {.steps = 600});

  const Nest inputs{{"noise", seeded({8, 8}, 1)}, {"mode", range(int64_t{8})}};
  const Predictor exported(model.export_saved_model(path("export"), build_raw_serving_input_receiver_fn(inputs)));
  EXPECT_THAT(floats(exported(inputs).at("output")), near(floats(ring_centres(range(8))), 0.3F));
}

TEST(GanImages, AGridGoesRowByRowAndFillsUpWithZeros) {
  const Tensor images = reshape(range(1, 7), {3, 1, 2, 1});
  EXPECT_EQ(gan::image_grid(images, 2, 2).shape(), Shape({1, 2, 4, 1}));
  EXPECT_THAT(ints(gan::image_grid(images, 2, 2)), ElementsAre(1, 2, 3, 4, 5, 6, 0, 0));
  EXPECT_THAT(ints(gan::image_grid(reshape(images, {3, 2, 1, 1}), 1, 2)), ElementsAre(1, 3, 2, 4));
}

TEST_F(Gan, ImagesAndLossesAreSummarized) {
  make(two_numbers()).train([] { return Dataset::from_tensors(Nest(ones({5, 2, 3, 1}), ones({5, 2, 3, 1}))); });
  for (const char* tag : {"generated_data/image", "real_data/image", "generator_loss", "discriminator_loss"}) {
    EXPECT_THAT(steps_of(path("model"), tag), ElementsAre(1)) << tag;
  }
}

TEST_F(Gan, MistakesAreNamed) {
  const auto refused = [&](const std::function<void(GANOptions&)>& change, std::string_view words,
                           const InputFn& input = one_and_three) {
    GANOptions options = two_numbers();
    const auto train = [&] {
      change(options);
      make(options).train(input);
    };
    return throws(train, {words});
  };
  EXPECT_TRUE(refused([](GANOptions& o) { o.generator_fn = nullptr; }, "needs a generator_fn"));
  EXPECT_TRUE(refused([](GANOptions& o) { o.train_steps.discriminator = 0; }, "from 1 to 100"));
  EXPECT_TRUE(refused([](GANOptions& o) { o.loss = gan::wasserstein_loss({-1}); }, "gradient_penalty_weight is -1"));
  EXPECT_TRUE(
      refused([](GANOptions&) {}, "one tensor of real data", [] { return Dataset::from_tensors(ones({4, 1})); }));
  EXPECT_TRUE(refused([](GANOptions&) {}, "the real data are float32 [4]",
                      [] { return Dataset::from_tensors(Nest(ones({4, 1}), ones({4}))); }));
  EXPECT_TRUE(refused([](GANOptions& o) { o.loss.generator = &gan::GANModel::generated_data; }, "must be one float"));
  EXPECT_TRUE(refused([](GANOptions& o) { o.generator_fn = [](const Nest& x, Mode) { return x.tensor(); }; },
                      "generator's loss depends on no trainable variable"));
  EXPECT_TRUE(refused(
      [](GANOptions& o) {
        o.discriminator_fn = [](const Tensor& x, const Nest&, Mode) { return x * Variable(1.0).read(); };
      },
      "in a later call"));
}

TEST_F(Gan, ThePagesProgramLearns) { EXPECT_EQ(ok("docs_gan_0").out, "8 of 8 modes\n"); }

}  // namespace
}  // namespace reckon
