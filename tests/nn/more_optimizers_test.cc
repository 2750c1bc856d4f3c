#include "reckon/nn/more_optimizers.h"

#include "reckon/nn/metric_parts.h"
#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

float element(const Variable& vector, int64_t index) { return gather(vector.read(), Tensor(index)).item<float>(); }

TEST(MoreOptimizers, AllGoDownhill) {
  const std::vector<Optimizer> optimizers{Adadelta({.learning_rate = 1, .epsilon = 1e-2}),
                                          Adamax({0.1}),
                                          AMSGrad({0.1}),
                                          Nadam({0.1}),
                                          CenteredRMSprop({0.01}),
                                          v1::CenteredRMSPropOptimizer({0.1}),
                                          v1::ProximalAdagradOptimizer({0.5})};
  for (const Optimizer& optimizer : optimizers) {
    const Variable x(constant<float>({1}));
    for (int i = 0; i < 100; ++i) optimizer.minimize([&] { return reduce_sum(square(x)); });
    EXPECT_NEAR(element(x, 0), 0, 0.1);
  }
}

TEST(MoreOptimizers, ASparseStepSumsRepeatsAndSparesOtherRows) {
  const Variable table(constant<float>({1, 1, 0.25}));
  const v1::ProximalGradientDescentOptimizer optimizer({.learning_rate = 0.125, .l1_regularization_strength = 2});
  optimizer.apply_gradients({{table, constant<float>({1, 1, 1}), constant<int64_t>({0, 2, 0})}});
  EXPECT_EQ(element(table, 0), 0.5);
  EXPECT_EQ(element(table, 1), 1);
  EXPECT_EQ(element(table, 2), 0);
}

TEST(MoreOptimizers, ADelegateMakesTheStep) {
  const Variable x(constant<float>({3}));
  const DelegatingOptimizer optimizer([](const Gradients& gradients, const std::optional<Variable>& step) {
    return SGD({1}).apply_gradients(clip_by_global_norm(gradients, 0.5), step);
  });
  optimizer.minimize([&] { return reduce_sum(square(x)); });
  EXPECT_FLOAT_EQ(element(x, 0), 2.5);
  EXPECT_TRUE(throws([] { DelegatingOptimizer(nullptr); }, {"needs a function"}));
}

TEST(MetricParts, MakeAnAucAtAnyThresholds) {
  const Tensor labels = constant<int64_t>({0, 1}), scores = constant<float>({0.0001, 0.0003});
  const Metric auc =
      metrics::from_sums("auc", {metrics::auc_counts(labels, scores, {}, {0.0002})}, [](const Tensors& sums) {
        return metrics::auc_from_counts(sums[0], metrics::Curve::kRoc, metrics::SummationMethod::kInterpolation);
      });
  EXPECT_EQ(auc.value.item<float>(), 1);
  EXPECT_TRUE(throws([&] { metrics::auc_counts(labels, scores, {}, {0.5, 0.2}); }, {"must increase"}));
}

}  // namespace
}  // namespace reckon
