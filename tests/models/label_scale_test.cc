#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

TEST(LabelScale, LearnsAsOnTheScaledLabelAndAnswersInTheLabelsUnits) {
  const Scratch scratch;
  const Tensor x = seeded({200, 2}, 1), mean = constant<float>({3e6, 0}), stddev = constant<float>({1e6, 1e-3});
  const auto fit = [&](const std::string& folder, const Tensor& labels, const RegressorOptions& head) {
    const auto input = [&] { return Dataset::from_tensor_slices(Nest::tuple({{{"x", x}}, labels})).batch(20); };
    const LinearRegressor model({{numeric_column("x", {.shape = {2}})}}, head, {scratch.path(folder)});
    model.train(input);
    return std::pair(model.evaluate(input), Tensor((*model.predict(input).begin()).at("predictions")));
  };
  const auto [plain_scores, plain] = fit("plain", x, {.label_dimension = 2});
  const auto [scores, scaled] =
      fit("scaled", x * stddev + mean, {.label_dimension = 2, .label_mean = {3e6, 0}, .label_stddev = {1e6, 1e-3}});
  EXPECT_LT(reduce_max(abs((scaled - mean) / stddev - plain)).to_vector<double>()[0], 1e-4);
  EXPECT_NEAR(scores.at("label/mean"), 1.5e6, 1e5);
  EXPECT_NEAR(scores.at("loss") / scores.at("average_loss"), 1, 1e-4);
  EXPECT_GT(scores.at("loss") / plain_scores.at("loss"), 1e11);
  EXPECT_LT(scores.at("loss") / plain_scores.at("loss"), 1e12);
}

TEST(LabelScale, MistakesAreNamed) {
  EXPECT_TRUE(throws([] { RegressionHead({.label_mean = {1}}); }, {"label_stddev 0"}));
  EXPECT_TRUE(throws([] { RegressionHead({.label_mean = {1}, .label_stddev = {0}}); }, {"above 0"}));
  EXPECT_TRUE(throws([] { RegressionHead({.inverse_link_fn = sigmoid, .label_mean = {1}, .label_stddev = {1}}); },
                     {"inverse_link_fn"}));
}

}  // namespace
}  // namespace reckon
