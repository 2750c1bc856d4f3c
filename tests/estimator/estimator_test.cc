#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "estimator/strategy.h"
#include "ops/apply.h"
#include "reckon/estimator/binding.h"
#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::EndsWith;
using testing::IsEmpty;

EstimatorSpec line_model(const Nest& features, const Nest& labels, Mode mode, const HParams& params) {
  Tensor x = reshape(cast(features.at("x"), DType::kFloat32), {-1, 1});
  if (mode == Mode::kTrain && params.contains("dropout")) x = dropout(x, params.get<double>("dropout"));
  const Tensor y = layers::dense(x, params.contains("units") ? params.get<int>("units") : 1);
  if (mode == Mode::kPredict) return {.predictions = {{"y", y}, {"twice", y * 2}}};
  const Tensor loss = losses::mean_squared_error(labels, reduce_sum(y, {.axis = {1}}));
  if (mode == Mode::kEval) return {.loss = loss, .eval_metric_ops = {{"mean_label", metrics::mean(labels)}}};
  return {.loss = loss,
          .train_op = SGD({.learning_rate = params.get<double>("lr"), .momentum = 0.5}).minimize(loss, global_step())};
}

// y = 2x + 1
Dataset points(int64_t count = 100) {
  const Tensor x = seeded({count}, 1);
  return Dataset::from_tensor_slices(Nest::tuple({{{"x", x}}, x * 2 + 1}));
}

Input endless() { return points().shuffle(30).repeat().batch(8); }
Input once() { return points().batch(32); }

class StepHook : public Hook {
 public:
  StepHook(int64_t period, std::function<void(RunContext&)> action) : period_(period), action_(std::move(action)) {}
  [[nodiscard]] Due next_due(const RunContext& context) const override { return {.step = context.steps + period_}; }
  void after_run(RunContext& context, const Nest&) override { action_(context); }

 private:
  int64_t period_;
  std::function<void(RunContext&)> action_;
};

Hooks every(int64_t steps, std::function<void(RunContext&)> action) {
  return {std::make_shared<StepHook>(steps, std::move(action))};
}

class EstimatorTest : public testing::Test {
 protected:
  Estimator make(const RunConfig& config = {}, const HParams& params = {{"lr", 0.1}},
                 std::string_view folder = "model") {
    return Estimator(line_model, {scratch.path(folder), config, params});
  }

  std::vector<std::string> bundles() {
    std::vector<std::string> names = scratch.list("model");
    std::erase_if(names, [](const std::string& name) { return !name.ends_with(".index"); });
    return names;
  }

  Scratch scratch;
};

TEST_F(EstimatorTest, ALenientOneNeedsNoCheckpointAndStartsItsInputAnew) {
  const Estimator estimator = make();
  binding::be_as_lenient_as_tensorflow(estimator);
  EXPECT_EQ(estimator.evaluate(once).global_step, 0);
  EXPECT_TRUE(estimator.predict([] { return points().take(0).batch(2); }).begin() == Predictions::end());
  EXPECT_TRUE(
      throws<NotFound>([&] { estimator.evaluate(once, {.checkpoint_path = scratch.path("absent")}); }, {"absent"}));
  EXPECT_EQ(train_and_evaluate(estimator, {once}, {once}).evaluation.global_step, 4);
  EXPECT_EQ(train_and_evaluate(estimator, {once}, {once}).evaluation.global_step, 8);
}

TEST_F(EstimatorTest, TrainsEvaluatesAndPredicts) {
  const Estimator estimator = make();
  const TrainResult trained = estimator.train(endless, {.steps = 200});
  EXPECT_EQ(trained.examples, 1600);
  const EvaluateResult result = estimator.evaluate(once);
  EXPECT_LT(result.at("loss"), 1e-6);
  EXPECT_EQ(result.global_step, 200);
  EXPECT_EQ(result.examples, 100);
  EXPECT_EQ(estimator.evaluate(once, {.steps = 2, .name = "two"}).examples, 64);
  EXPECT_THAT(scratch.list("model/eval_two"), ElementsAre(testing::StartsWith("events.out.tfevents.")));
  EXPECT_TRUE(throws<NotFound>([&] { (void)result.at("mean_labels"); }, {"Did you mean \"mean_label\"?"}));

  int rows = 0;
  for (const Nest& row : estimator.predict(once, {.predict_keys = {"y"}, .forward_features = {"x"}})) {
    EXPECT_THAT(row.keys(), ElementsAre("x", "y"));
    EXPECT_THAT(floats(row.at("y")), near(floats(row.at("x") * 2 + 1), 1e-3));
    ++rows;
  }
  EXPECT_EQ(rows, 100);
}

TEST_F(EstimatorTest, StepsAddAndMaxStepsIsATotal) {
  const Estimator estimator = make({.save_checkpoints_steps = 50, .keep_checkpoint_max = 4});
  EXPECT_EQ(estimator.train(endless, {.steps = 120}).global_step, 120);
  EXPECT_THAT(bundles(),
              ElementsAre("model.ckpt-0.index", "model.ckpt-100.index", "model.ckpt-120.index", "model.ckpt-50.index"));
  EXPECT_EQ(estimator.train(endless, {.steps = 30}).global_step, 150);
  EXPECT_EQ(estimator.train(endless, {.max_steps = 140}).steps, 0);
  EXPECT_EQ(estimator.train(endless, {.max_steps = 220}).steps, 70);
  EXPECT_THAT(bundles(), ElementsAre("model.ckpt-120.index", "model.ckpt-150.index", "model.ckpt-200.index",
                                     "model.ckpt-220.index"));
  EXPECT_TRUE(throws([&] { estimator.train(endless, {.steps = 1, .max_steps = 1}); }, {"Keep one"}));
  EXPECT_TRUE(throws([&] { estimator.train(endless, {.steps = 0}); }, {"steps is 0"}));
}

TEST_F(EstimatorTest, AFinishedCallRestartsItsInputUnlessAskedToGoOn) {
  const Estimator estimator = make();
  EXPECT_EQ(estimator.train(once).examples, 100);
  EXPECT_EQ(estimator.train(once, {.steps = 1}).examples, 32);
  EXPECT_EQ(estimator.train(once, {.continue_input = true}).examples, 68);
  EXPECT_EQ(estimator.train(once, {.continue_input = true}).examples, 0);
}

TEST_F(EstimatorTest, ACallThatWasCutShortResumesBitForBitWithAnUnsetSeed) {
  const RunConfig config{.save_checkpoints_steps = 7};
  const HParams params{{"lr", 0.01}, {"dropout", 0.3}};
  const auto crash = every(17, [](RunContext&) { throw std::runtime_error("killed"); });
  EXPECT_THROW(
      make(config, params).train(endless, {.hooks = every(1, [](RunContext&) { throw std::runtime_error("killed"); })}),
      std::runtime_error);
  std::filesystem::copy(scratch.path("model"), scratch.path("unbroken"));

  make(config, params, "unbroken").train(endless, {.max_steps = 40});
  for (int i = 0; i < 2; ++i) {
    EXPECT_THROW(make(config, params).train(endless, {.hooks = crash, .max_steps = 40}), std::runtime_error);
  }
  EXPECT_EQ(make(config, params).train(endless, {.max_steps = 40}).steps, 12);
  EXPECT_EQ(scratch.read("model/model.ckpt-40.data-00000-of-00001"),
            scratch.read("unbroken/model.ckpt-40.data-00000-of-00001"));
}

TEST_F(EstimatorTest, ANewLearningRateIsUsedOnResume) {
  make().train(endless, {.steps = 1});
  const Estimator slower = make({}, {{"lr", 0.25}});
  slower.train(endless, {.steps = 1});
  EXPECT_EQ(slower.get_variable_value("training/SGD/learning_rate").item<float>(), 0.25);
  EXPECT_THAT(slower.get_variable_names(), Contains("training/SGD/dense/kernel/momentum"));
}

TEST_F(EstimatorTest, HooksRunWhenDueAndCanFetchAndStop) {
  struct Fetching : Hook {
    Nest before_run(RunContext& context) override {
      return context.session.graph().get_tensor_by_name("dense/BiasAdd");
    }
    void after_run(RunContext&, const Nest& results) override { rows += results.tensor().shape()[0]; }
    int64_t rows = 0;
  };
  std::vector<int64_t> steps;
  Hooks hooks = every(4, [&](RunContext& context) {
    steps.push_back(context.global_step);
    if (steps.size() == 3) context.request_stop();
  });
  const auto fetching = std::make_shared<Fetching>();
  hooks.emplace_back(fetching);
  make().train(endless, {.hooks = hooks});
  EXPECT_THAT(steps, ElementsAre(4, 8, 12));
  EXPECT_EQ(fetching->rows, 12 * 8);
  EXPECT_THAT(*make().latest_checkpoint(), EndsWith("model.ckpt-12"));
}

TEST_F(EstimatorTest, PredictIsLazyAndKeepsTheWeightsUntilTheCheckpointChanges) {
  const Estimator estimator = make();
  const Predictions predictions = estimator.predict(endless);
  EXPECT_TRUE(throws<NotFound>([&] { (void)predictions.begin(); }, {"no checkpoint"}));

  const auto at_zero = [&] {
    return floats(estimator.predict([] { return Nest{{"x", zeros({1})}}; }).begin()->at("y"))[0];
  };
  estimator.train(endless, {.steps = 1});
  const float early = at_zero();
  std::filesystem::rename(scratch.path("model/model.ckpt-1.data-00000-of-00001"), scratch.path("away"));
  EXPECT_EQ(at_zero(), early);
  std::filesystem::rename(scratch.path("away"), scratch.path("model/model.ckpt-1.data-00000-of-00001"));

  make().train(endless, {.steps = 200});
  std::vector<float> results(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (float& result : results) threads.emplace_back([&] { result = at_zero(); });
  }
  EXPECT_THAT(results, Each(testing::FloatNear(1, 1e-3)));
}

TEST_F(EstimatorTest, DivergenceIsReportedAndNeverSaved) {
  const Estimator wild = make({.save_checkpoints_steps = 1}, {{"lr", 1e9}});
  EXPECT_TRUE(
      throws<NanLossDuringTraining>([&] { wild.train(endless, {.steps = 100}); }, {"step", "NaN", "learning rate"}));
  EXPECT_TRUE(std::isfinite(wild.get_variable_value("dense/kernel").item<float>()));

  // Here the loss is still finite when the weights overflow.
  const Estimator wilder = make({.tf_random_seed = 1}, {{"lr", 3e38}}, "other");
  EXPECT_TRUE(throws<NanLossDuringTraining>([&] { wilder.train(endless, {.steps = 1}); }, {"step 1", "dense/"}));
  EXPECT_THAT(*wilder.latest_checkpoint(), EndsWith("model.ckpt-0"));
}

TEST_F(EstimatorTest, ABadRowKeepsTheStepsBeforeItAndTrainingGoesOnWhenItIsMended) {
  const auto input = [&] {
    return csv_dataset(scratch.path("t.csv"), {.fields = {{.name = "x"}, {.name = "y"}}, .label = "y"}).batch(1);
  };
  scratch.write("t.csv", "x,y\n1,3\n0,1\nl,3\n0,1\n");
  EXPECT_TRUE(throws([&] { make().train(input); }, {"t.csv:4"}));
  EXPECT_THAT(*make().latest_checkpoint(), EndsWith("model.ckpt-2"));
  scratch.write("t.csv", "x,y\n1,3\n0,1\n1,3\n0,1\n");
  EXPECT_EQ(make().train(input).global_step, 4);
}

TEST_F(EstimatorTest, EmptyInputIsAnErrorAndWritesNothing) {
  const auto nothing = [] { return points().take(0).batch(1); };
  EXPECT_TRUE(throws([&] { make().train(nothing); }, {"empty", "train"}));
  EXPECT_THAT(scratch.list(), IsEmpty());
  make().train(once);
  EXPECT_TRUE(throws([&] { make().evaluate(nothing); }, {"empty", "evaluate"}));
  EXPECT_TRUE(throws([&] { (void)make().predict(nothing).begin(); }, {"empty", "predict"}));
}

TEST_F(EstimatorTest, AnotherModelsCheckpointIsRefusedWithBothShapes) {
  make().train(once);
  const Estimator wider = make({}, {{"lr", 0.1}, {"units", 3}});
  EXPECT_TRUE(
      throws<FailedPrecondition>([&] { wider.train(once); }, {"dense/kernel", "[1, 3]", "[1, 1]", "new model folder"}));
  EXPECT_TRUE(throws<FailedPrecondition>([&] { wider.evaluate(once); }, {"dense/kernel"}));
  EXPECT_EQ(make().evaluate(once).global_step, 4);
}

TEST_F(EstimatorTest, ASecondTrainerInOneFolderIsRefused) {
  const auto intrude = [&](RunContext&) {
    EXPECT_TRUE(throws<FailedPrecondition>([&] { make().train(once); }, {"Another run", scratch.path("model")}));
  };
  EXPECT_EQ(make().train(once, {.hooks = every(1, intrude)}).global_step, 4);
}

TEST_F(EstimatorTest, PredictionsThatIgnoreTheInputStillEndWithIt) {
  make().train(once);
  const auto constant_model = [](const Nest&, const Nest&, Mode, const HParams&) {
    return EstimatorSpec{.predictions = zeros({1})};
  };
  const Predictions predictions = Estimator(constant_model, {scratch.path("model")}).predict(once);
  EXPECT_EQ(std::ranges::distance(predictions.begin(), std::default_sentinel), 4);
}

TEST_F(EstimatorTest, AnIncompleteSpecIsRefused) {
  const auto train = [&](const std::function<EstimatorSpec(const Tensor&)>& spec) {
    Estimator([&](const Nest&, const Nest&, Mode, const HParams&) { return spec(square(get_variable("w", {}))); },
              {scratch.path("model")})
        .train(endless, {.steps = 1});
  };
  EXPECT_TRUE(throws([&] { train([](const Tensor& loss) { return EstimatorSpec{.loss = loss}; }); }, {"train_op"}));
  EXPECT_TRUE(throws(
      [&] { train([](const Tensor& loss) { return EstimatorSpec{.loss = loss, .train_op = SGD().minimize(loss)}; }); },
      {"global_step()"}));
  EXPECT_TRUE(throws(
      [&] { train([](const Tensor& loss) { return EstimatorSpec{.loss = fill({2}, loss), .train_op = loss}; }); },
      {"[2]", "reduce_mean"}));
  EXPECT_TRUE(throws<NotFound>([&] { make({}, {{"rl", 0.1}}).train(endless); }, {"\"lr\"", "\"rl\""}));
  EXPECT_TRUE(throws([&] { make({}, {{"lr", "fast"}}).train(endless); }, {"\"lr\"", "\"fast\""}));
}

TEST_F(EstimatorTest, AStrategyCanReplaceUpdatesAndDeclineToBeChief) {
  struct FrozenPeers : Peers {
    void rewrite(Program& program) override {
      program.rewrite(
          [](const NodePtr& node) { return node->is(kApplyDense) ? std::optional(Tensors{group({})}) : std::nullopt; });
    }
  };
  struct Frozen : Strategy {
    [[nodiscard]] bool is_chief() const override { return false; }
    [[nodiscard]] std::unique_ptr<Peers> meet_peers() const override { return std::make_unique<FrozenPeers>(); }
  };
  std::vector<float> seen;
  const auto same_batch = [] { return points().repeat().batch(100); };
  make({.train_distribute = std::make_shared<Frozen>()})
      .train(same_batch, {.hooks = every(1, [&](RunContext& c) { seen.push_back(c.loss); }), .steps = 3});
  EXPECT_THAT(seen, ElementsAre(seen[0], seen[0], seen[0]));
  EXPECT_THAT(scratch.list(), IsEmpty());
}

TEST_F(EstimatorTest, AClusterWithoutATaskIsRefusedRatherThanTrainedAlone) {
  setenv("TF_CONFIG", R"({"cluster": {"worker": ["127.0.0.1:1", "127.0.0.1:2"]}})", 1);
  EXPECT_TRUE(throws([&] { make().train(once); }, {"TF_CONFIG"}));
  unsetenv("TF_CONFIG");
}

}  // namespace
}  // namespace reckon
