#include <cmath>

#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;

class NnTest : public GraphTest {
 protected:
  static std::vector<std::string> variable_names() {
    std::vector<std::string> names;
    for (const Variable& variable : all_variables()) names.push_back(variable.name());
    return names;
  }

  float value_of(const Metric& metric) {
    run(metric.update_op);
    return run(metric.value).tensor().item<float>();
  }

  // Row 1's move in a step that uses only row 0, after one that used row 1.
  float drift_of_an_unused_row(const Optimizer& optimizer) {
    const Variable table(ones({2, 1}));
    const Tensor id = placeholder(DType::kInt64, {1}),
                 step = optimizer.minimize(reduce_sum(table.gather_rows(id)), std::nullopt, Variables{table});
    run(step, {{id, constant<int64_t>({1})}});
    const float before = floats(run(table.read()))[1];
    run(step, {{id, constant<int64_t>({0})}});
    return floats(run(table.read()))[1] - before;
  }
};

TEST_F(NnTest, VariablesGetTensorFlowsNames) {
  const VariableScope scope("net");
  layers::dense(layers::dense(ones({1, 2}), 3), 1, {.use_bias = false});
  global_step();
  EXPECT_THAT(variable_names(), ElementsAre("net/dense/kernel", "net/dense/bias", "net/dense_1/kernel", "global_step"));
  EXPECT_TRUE(throws([] { get_variable("dense/bias", {3}); }, {"net/dense/bias", "exists"}));
}

TEST_F(NnTest, AnOptimizerUsedTwiceSharesItsSlotsAndASecondOneDoesNot) {
  const Tensor loss = square(get_variable("w", {}));
  const Adagrad first;
  for (const Optimizer& optimizer : {first, first, Adagrad()}) (void)optimizer.minimize(loss, global_step());
  EXPECT_THAT(variable_names(),
              ElementsAre("w", "global_step", "training/Adagrad/learning_rate", "training/Adagrad/decay",
                          "training/Adagrad/w/accumulator", "training/Adagrad_1/learning_rate",
                          "training/Adagrad_1/decay", "training/Adagrad_1/w/accumulator"));
}

TEST_F(NnTest, RepeatedIdsAreSummedBeforeTheUpdate) {
  const Variable table(zeros({1, 1}));
  run(Adagrad({.learning_rate = 1, .initial_accumulator_value = 5})
          .minimize(reduce_sum(table.gather_rows(constant<int64_t>({0, 0})))));
  EXPECT_THAT(floats(run(table.read())), near({-2 / std::sqrt(5.0F + 4)}));
}

TEST_F(NnTest, OnlyPlainAdamMovesARowThatTheBatchDoesNotUse) {
  EXPECT_LT(drift_of_an_unused_row(Adam({.learning_rate = 0.1})), -0.01);
  EXPECT_EQ(drift_of_an_unused_row(LazyAdam({.learning_rate = 0.1})), 0);
  EXPECT_EQ(drift_of_an_unused_row(Momentum()), 0);
}

TEST_F(NnTest, TheLearningRateMayFollowTheGlobalStep) {
  const Variable w(Tensor(0.0));
  const Tensor step = SGD({.learning_rate = cast(global_step(), DType::kFloat32) + 1}).minimize(w, global_step());
  for (int i = 0; i < 3; ++i) run(step);
  EXPECT_EQ(run(w.read()).tensor().item<float>(), -(1 + 2 + 3));
}

TEST_F(NnTest, OptimizersRefuseWrongSettings) {
  EXPECT_TRUE(throws([] { Adam({.beta_1 = 1}); }, {"beta_1 is 1", "below 1"}));
  EXPECT_TRUE(throws([] { SGD({.learning_rate = -1}); }, {"learning_rate is -1"}));
  EXPECT_TRUE(throws([] { Ftrl({.learning_rate_power = 0.5}); }, {"learning_rate_power"}));
  EXPECT_TRUE(throws([] { (void)SGD().minimize(Tensor(1.0)); }, {"nothing to train"}));
}

TEST_F(NnTest, BatchNormalizationUsesTheBatchAndUpdatesItsAverages) {
  const Tensor y = layers::batch_normalization(constant<float>({1, 5}, {2, 1}),
                                               {.momentum = 0.5, .epsilon = 1e-9, .training = true});
  EXPECT_THAT(floats(run(Nest::tuple({y, group(get_collection(kUpdateOps))})).at(0)), near({-1, 1}));
  EXPECT_THAT(floats(run(all_variables()[2].read())), near({1.5}));
  EXPECT_THAT(floats(run(all_variables()[3].read())), near({2.5}));
}

TEST(Losses, EachReductionHasItsDivisor) {
  const auto reduced = [](Reduction reduction) {
    return losses::compute_weighted_loss(constant<float>({1, 2, 3, 4}, {2, 2}), {constant<float>({3, 0}), reduction})
        .item<float>();
  };
  EXPECT_EQ(reduced(Reduction::kSum), 9);
  EXPECT_EQ(reduced(Reduction::kMean), 9.0 / 6);
  EXPECT_EQ(reduced(Reduction::kSumOverBatchSize), 9.0 / 4);
  EXPECT_EQ(reduced(Reduction::kSumByNonzeroWeights), 9.0 / 2);
}

TEST(Losses, AVectorOfLabelsDoesNotBroadcastAgainstAColumn) {
  EXPECT_EQ(losses::mean_squared_error(constant<float>({1, 2}), constant<float>({1, 2}, {2, 1})).item<float>(), 0);
  EXPECT_TRUE(throws([] { losses::mean_squared_error(zeros({2}), zeros({2, 2})); }, {"[2]", "[2, 2]"}));
}

TEST_F(NnTest, MetricsCountWeightedExamples) {
  const Tensor labels = constant<int64_t>({0, 0, 1, 1}), scores = constant<float>({0.1, 0.6, 0.35, 0.8}),
               weights = constant<float>({1, 1, 2, 4});
  EXPECT_EQ(value_of(metrics::accuracy(labels, constant<int64_t>({0, 1, 0, 1}), {weights})), 5.0F / 8);
  EXPECT_EQ(value_of(metrics::precision(labels, scores, {weights})), 4.0F / 5);
  EXPECT_EQ(value_of(metrics::recall(labels, scores, {weights})), 4.0F / 6);
  EXPECT_EQ(value_of(metrics::auc(labels, scores)), 0.75);
  EXPECT_EQ(value_of(metrics::auc(zeros({4}), scores)), 0);
}

TEST_F(NnTest, AMeanStaysExactPastWhereFloat32StopsCounting) {
  const Tensor x = placeholder(DType::kFloat32, {}), weight = placeholder(DType::kFloat32, {});
  const Metric mean = metrics::mean(x, {weight});
  run(mean.update_op, {{x, 1}, {weight, 1 << 25}});
  for (int i = 0; i < 1000; ++i) run(mean.update_op, {{x, 0}, {weight, 1}});
  EXPECT_FLOAT_EQ(run(mean.value).tensor().item<float>(), static_cast<float>(0x1p25 / (0x1p25 + 1000)));
}

}  // namespace
}  // namespace reckon
