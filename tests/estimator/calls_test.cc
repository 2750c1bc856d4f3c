// What one call of an Estimator leaves for the next, and how a call ends.
#include <cmath>
#include <filesystem>
#include <limits>

#include "data/reading.h"
#include "estimator/fixture.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

Input twenty() { return Dataset::range(20).batch(2); }

// Notes the numbers in each batch.
struct Spy : Hook {
  void begin() override { seen = get_default_graph().get_tensor_by_name("seen"); }
  Nest before_run(RunContext&) override { return seen; }
  void after_run(RunContext&, const Nest& results) override {
    std::ranges::copy(ints(results), std::back_inserter(numbers));
  }

  Tensor seen;
  std::vector<int64_t> numbers;
};

struct StopAt : Hook {
  explicit StopAt(int64_t at) : step(at) {}
  void after_run(RunContext& context, const Nest&) override {
    if (context.global_step == step) context.request_stop();
  }

  int64_t step;
};

// Its features are numbers, which it predicts unchanged.
EstimatorSpec echo(const Nest& features, const Nest&, Mode) {
  const Tensor seen = identity(features.flatten().back(), "seen");
  return {seen, reduce_mean(cast(seen, DType::kFloat32)), global_step().assign_add(1)};
}

class CallsTest : public LineTest {
 protected:
  [[nodiscard]] Estimator echoing(const RunConfig& config = {}) const { return make(config, echo); }

  CapturedLog log;
};

TEST_F(CallsTest, OtherDataStartsAtItsFirstEpoch) {
  const auto epochs = [](int64_t rows, int64_t count) {
    return [=] { return Dataset::range(rows).repeat(count).batch(2); };
  };
  const auto steps = [&](const InputFn& input) {
    return train_and_evaluate(echoing(), {input}, {twenty}).training.steps;
  };
  EXPECT_EQ(echoing().train(epochs(4, 5)).steps, 10);
  EXPECT_EQ(steps(epochs(6, 3)), 9);
  EXPECT_EQ(steps(epochs(6, 4)), 3);
  EXPECT_THAT(log.text(), Not(HasSubstr("Nothing was trained")));
  EXPECT_EQ(steps(epochs(6, 4)), 0);
  EXPECT_THAT(log.text(), HasSubstr("Nothing was trained: the input had already ended, at step 22"));
  EXPECT_TRUE(throws([&] { steps(epochs(0, -1)); }, {"empty", "train"}));
  for (const int64_t index : {0, 1}) EXPECT_EQ(steps([=] { return Dataset::range(20).shard(2, index).batch(2); }), 5);
}

TEST_F(CallsTest, TheNextCallStartsAnewAfterAPlannedStopOrOneAtTheVeryEnd) {
  for (int call = 0; call < 2; ++call) {
    Spy spy;
    echoing().train(twenty, {{&spy, StopAtStepHook({.num_steps = 2})}});
    EXPECT_THAT(spy.numbers, ElementsAre(0, 1, 2, 3));
  }
  EXPECT_EQ(echoing().train(twenty, {{StopAt(7)}}).steps, 3);
  EXPECT_EQ(echoing().train(twenty, {{StopAt(14)}}).steps, 7);
  EXPECT_EQ(echoing().train(twenty).steps, 10);
}

TEST_F(CallsTest, AFixedShuffleSplitsTheRowsAlikeInEveryCallAndMode) {
  const auto all = [] { return Dataset::range(40).shuffle(40, {.reshuffle_each_iteration = false}); };
  const auto rest = [&] { return all().skip(10).map([](const Tensor& n) { return n; }).batch(5); };
  const auto held_out = [&] { return all().take(10).batch(10); };
  for (const std::optional<uint64_t> seed : {std::optional<uint64_t>(1), std::optional<uint64_t>()}) {
    std::filesystem::remove_all(path("model"));
    const Estimator estimator = echoing({.tf_random_seed = seed});
    Spy first, second, tested;
    train_and_evaluate(estimator, {rest, {}, {&first}},
                       {.input_fn = held_out, .hooks = {&tested}, .keep_best = {.keep = 1}});
    estimator.train(rest, {{&second}});
    EXPECT_EQ(first.numbers, second.numbers);
    for (const std::string& folder : {path("model"), path("model/best")}) {
      const PredictOptions options{.checkpoint_path = folder, .yield_single_examples = false};
      EXPECT_EQ(ints(*estimator.predict(held_out, options).begin()), tested.numbers);
    }
    std::ranges::copy(tested.numbers, std::back_inserter(first.numbers));
    EXPECT_THAT(first.numbers, testing::UnorderedElementsAreArray(all_numbers(Dataset::range(40))));
  }
}

TEST_F(CallsTest, AHooksEndFindsTheFinalCheckpointAndCannotLoseIt) {
  struct Report : Hook {
    void end(RunContext& context) override { throw std::runtime_error(*latest_checkpoint(context.output_dir)); }
  };
  EXPECT_TRUE(
      throws<std::runtime_error>([&] { echoing().train(twenty, {{std::make_unique<Report>()}}); }, {"ckpt-10"}));
  EXPECT_THAT(*echoing().latest_checkpoint(), EndsWith("model.ckpt-10"));
}

TEST_F(CallsTest, AnOutOfRangeFromAUsersFunctionIsNotTheEndOfTheInput) {
  const auto own = [](const Tensor& n) { return n.item<int>() < 6 ? n : throw OutOfRange("outside my table"); };
  const auto through = [](const ElementFn<Nest>& fn) {
    return [fn] { return Dataset::range(20).host_map(fn, tensor_spec({}, DType::kInt64)).batch(2); };
  };
  const Iterator side = Dataset::range(6).make_one_shot_iterator();
  const auto beside = [&](const Nest&) { return side.get_next(); };
  EXPECT_TRUE(throws<OutOfRange>([&] { echoing().train(through(own)); }, {"my table"}));
  EXPECT_TRUE(throws<OutOfRange>([&] { echoing().evaluate(through(own)); }, {"my table"}));
  const Predictions rows = echoing().predict(through(own));
  EXPECT_TRUE(throws<OutOfRange>([&] { std::ignore = std::ranges::distance(rows.begin(), std::default_sentinel); },
                                 {"my table"}));
  EXPECT_TRUE(throws<OutOfRange>([&] { echoing().evaluate(through(beside)); }, {"another iterator"}));
}

TEST_F(CallsTest, AnEvaluationOfNothingIsAnError) {
  const EvalSpec stopped{
      .input_fn = twenty, .hooks = {StopAtStepHook({.last_step = 1})}, .keep_best = {.metric = "loss"}};
  EXPECT_TRUE(throws([&] { train_and_evaluate(echoing(), {twenty}, stopped); }, {"hook", "before its first batch"}));
  EXPECT_THAT(best_checkpoints(path("model")), testing::IsEmpty());

  const TrainSpec longer{[] { return Dataset::range(1000).batch(1); }};
  const EvalSpec empty{[] { return Dataset::range(0).batch(1); }};
  EXPECT_TRUE(throws([&] { train_and_evaluate(echoing(), longer, empty); }, {"empty", "evaluate"}));
  EXPECT_THAT(*echoing().latest_checkpoint(), EndsWith("model.ckpt-10"));
}

TEST_F(CallsTest, AFetchThatHasAValueIsPassedThroughAndNotKept) {
  struct Fresh : Spy {
    Nest before_run(RunContext& context) override {
      EXPECT_TRUE(earlier.expired());
      earlier = std::exchange(last, {});
      const Tensor step(context.steps);
      last = step.node();
      return {{"a", step}, {"b", seen}};
    }
    void after_run(RunContext& context, const Nest& results) override {
      EXPECT_EQ(results.at("a").tensor().item<int64_t>(), context.steps - 1);
      EXPECT_EQ(ints(results.at("b")).at(0), 2 * (context.steps - 1));
      const std::weak_ptr<Node> fetched = context.session.run(Tensor(context.steps)).tensor().node();
      EXPECT_TRUE(fetched.expired());
    }

    std::weak_ptr<Node> last, earlier;
  };
  EXPECT_EQ(echoing().train(twenty, {{Fresh()}}).steps, 10);
}

TEST_F(CallsTest, StateMayBeInfiniteButNoWeightOfEitherWidth) {
  const auto train = [&](const Tensor& value, VariableRole role) {
    std::filesystem::remove_all(path("model"));
    const auto add = [&](EstimatorSpec&, Mode) { const Variable odd(value, {.name = "odd", .role = role}); };
    return make({}, line_model_with(add)).train(four_batches).steps;
  };
  for (const DType dtype : {DType::kFloat32, DType::kFloat64}) {
    const Tensor infinite = cast(constant<float>({1, -INFINITY}), dtype), nan = cast(constant<float>({1, NAN}), dtype);
    EXPECT_EQ(train(infinite, VariableRole::kState), 4);
    EXPECT_EQ(train(cast(constant<float>({std::numeric_limits<float>::lowest()}), dtype), VariableRole::kTrainable), 4);
    EXPECT_TRUE(throws<NanLossDuringTraining>([&] { train(infinite, VariableRole::kTrainable); }, {"odd"}));
    EXPECT_TRUE(throws<NanLossDuringTraining>([&] { train(nan, VariableRole::kState); }, {"odd"}));
  }
}

TEST_F(CallsTest, ExamplesAreCountedInTheFirstTensorWithRows) {
  const auto with_rate = [](const Tensor& x) { return std::map<std::string, Tensor>{{"rate", 0.5}, {"x", x}}; };
  EXPECT_EQ(echoing().train([&] { return Dataset::range(20).batch(5).map(with_rate); }).examples, 20);
}

TEST_F(CallsTest, ACheckpointMayBeNamedByOneOfItsFiles) {
  echoing().train(twenty);
  for (const std::string ending : {".index", ".meta", ".data-00000-of-00001"}) {
    EXPECT_EQ(echoing().evaluate(twenty, {.checkpoint_path = path("model/model.ckpt-0") + ending}).global_step, 0);
  }
}

TEST_F(CallsTest, APairIsABatchAndAPathOrTheLatestCheckpointAWarmStart) {
  const auto pair = [] { return std::pair(Nest{{"x", ones({4})}}, ones({4})); };
  EXPECT_EQ(make().train(pair, {.steps = 2}).examples, 8);
  const EstimatorOptions by_path{.warm_start_from = std::filesystem::path("a")},
      by_latest{.warm_start_from = make().latest_checkpoint()};
  EXPECT_EQ(by_path.warm_start_from.settings->ckpt_to_initialize_from, "a");
  EXPECT_THAT(by_latest.warm_start_from.settings->ckpt_to_initialize_from, EndsWith("model.ckpt-2"));
  EXPECT_FALSE(WarmStartFrom(latest_checkpoint(path("none"))).settings);
}

}  // namespace
}  // namespace reckon
