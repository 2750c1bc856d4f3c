#include <cmath>
#include <random>

#include "nn/score_counts.h"
#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using TalliedMetrics = GraphTest;

float eagerly(const Metric& metric) { return metric.value.item<float>(); }

TEST(ExactAuc, WeighsPairsAndCountsATieAsHalf) {
  const Tensor labels = constant<int64_t>({0, 0, 1, 1}), scores = constant<float>({-3, 0.0F, -0.0F, 7});
  EXPECT_EQ(eagerly(metrics::auc_exact(labels, scores)), 3.5F / 4);
  EXPECT_EQ(eagerly(metrics::auc_exact(labels, scores, {constant<float>({1, 3, 2, 0})})), 5.0F / 8);
  EXPECT_TRUE(std::isnan(eagerly(metrics::auc_exact(zeros({4}), scores))));
  EXPECT_TRUE(throws([&] { metrics::auc_exact(labels, scores * NAN); }, {"auc_exact", "NaN"}));
}

TEST(ExactAuc, SeesWhatLiesBetweenThresholds) {
  const Tensor labels = constant<int64_t>({0, 1}), scores = constant<float>({0.0001, 0.0002});
  EXPECT_EQ(eagerly(metrics::auc(labels, scores)), 0.5);
  EXPECT_EQ(eagerly(metrics::auc_exact(labels, scores)), 1);
}

TEST(ExactAuc, StaysSmallAndCloseWithAMillionScores) {
  ScoreCounts bounded, exact(1 << 21);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat
  std::uniform_real_distribution<float> uniform;
  for (int i = 0; i < 1'000'000; ++i) {
    const float score = uniform(random);
    const bool is_positive = uniform(random) < score;
    for (ScoreCounts* counts : {&bounded, &exact}) counts->add(score, is_positive, 1);
  }
  EXPECT_LE(bounded.levels().size(), ScoreCounts::kMostScores);
  EXPECT_GT(exact.levels().size(), 3 * ScoreCounts::kMostScores);
  EXPECT_NEAR(bounded.area_under_roc(), exact.area_under_roc(), 1e-7);
}

TEST(R2, IsAccurateForLargeLabelsThatLieClose) {
  const Tensor labels = constant<double>({1e12, 1e12 + 2, 1e12 + 4}),
               predictions = labels + constant<double>({1, 0, -1});
  EXPECT_EQ(eagerly(metrics::r2(labels, predictions)), 0.75);
}

TEST(R2, AveragesDimensionsAndKnowsConstantLabels) {
  const Tensor labels = constant<float>({0, 0.1, 2, 0.1}, {2, 2}), weights = constant<float>({0.3, 0.3});
  EXPECT_EQ(eagerly(metrics::r2(labels, constant<float>({1, 0.1, 1, 0.1}, {2, 2}), {weights})), (0 + 1) / 2.0);
  EXPECT_EQ(eagerly(metrics::r2(labels, constant<float>({0, 0.1, 2, 0.2}, {2, 2}), {weights})), (1 + 0) / 2.0);
}

TEST_F(TalliedMetrics, RunOverBatchesUntilTheyAreReset) {
  const Tensor labels = placeholder(DType::kFloat32, {-1}), scores = placeholder(DType::kFloat32, {-1});
  const Metric auc = metrics::auc_exact(labels, scores), r2 = metrics::r2(labels, scores);
  const auto take = [&](float label, float score) {
    run(group({auc.update_op, r2.update_op}), {{labels, constant<float>({label})}, {scores, constant<float>({score})}});
  };
  take(0, 0.25);
  take(1, 0.75);
  EXPECT_EQ(run(auc.value).tensor().item<float>(), 1);
  EXPECT_EQ(run(r2.value).tensor().item<float>(), 0.75);
  session.reset_local_variables();
  take(0, 1);
  take(1, 0);
  EXPECT_EQ(run(auc.value).tensor().item<float>(), 0);
  EXPECT_EQ(run(r2.value).tensor().item<float>(), -3);
}

}  // namespace
}  // namespace reckon
