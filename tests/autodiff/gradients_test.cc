#include "autodiff/cases.h"
#include "ops/ragged.h"
#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using op_cases::Case;
using testing::ElementsAre;

class FiniteDifferences : public GraphTest, public testing::WithParamInterface<Case> {
 protected:
  // The first axis is left unknown, as a batch's is.
  void SetUp() override {
    for (const Shape& shape : GetParam().shapes) {
      inputs_.push_back(placeholder(GetParam().dtype, shape.with(0, Shape::kUnknown)));
      feeds_.emplace_back(inputs_.back(), seeded(shape, feeds_.size() + 1, GetParam().dtype, GetParam().low, 2));
    }
  }

  // A scalar in which each element of `y` counts differently, and which is not linear in it.
  Tensor summarize(const Tensor& y) {
    return reduce_sum(square(y + seeded(run(y, feeds_).tensor().shape(), 99, y.dtype())));
  }

  double nudged(const Tensor& y, size_t input, size_t element, double step) {
    Feeds feeds = feeds_;
    std::vector<double> numbers = feeds[input].second.to_vector<double>();
    numbers[element] += step;
    const Shape shape = feeds[input].second.shape();
    feeds[input].second = GetParam().dtype == DType::kFloat64
                              ? constant(numbers, shape)
                              : constant(std::vector<float>(numbers.begin(), numbers.end()), shape);
    return run(y, feeds).tensor().item<double>();
  }

  void check(const Tensor& y) {
    const bool is_wide = GetParam().dtype == DType::kFloat64;
    const double step = is_wide ? 1e-6 : 1e-2, tolerance = is_wide ? 1e-5 : 2e-2;
    const Tensors slopes = gradients(y, inputs_);
    for (size_t input = 0; input < inputs_.size(); ++input) {
      const Tensor slope = run(slopes[input].defined() ? slopes[input] : zeros_like(inputs_[input]), feeds_);
      ASSERT_EQ(slope.shape(), feeds_[input].second.shape());
      const std::vector<double> analytic = slope.to_vector<double>();
      for (size_t i = 0; i < analytic.size(); ++i) {
        const double numeric = (nudged(y, input, i, step) - nudged(y, input, i, -step)) / (2 * step);
        EXPECT_NEAR(analytic[i], numeric, tolerance * (1 + std::abs(numeric)))
            << "input " << input << ", element " << i;
      }
    }
  }

  [[nodiscard]] const Tensors& inputs() const { return inputs_; }

 private:
  Tensors inputs_;
  Feeds feeds_;
};

TEST_P(FiniteDifferences, FirstOrder) { check(summarize(GetParam().f(inputs()))); }

TEST_P(FiniteDifferences, SecondOrder) { check(summarize(gradients(summarize(GetParam().f(inputs())), inputs())[0])); }

INSTANTIATE_TEST_SUITE_P(Ops, FiniteDifferences, testing::ValuesIn(op_cases::cases()),
                         testing::PrintToStringParamName());

TEST_F(GraphTest, DropoutPassesTheGradientThroughItsMask) {
  const Tensor x = identity(ones({50})), y = dropout(x, 0.5);
  const Nest results = run(Nest::tuple({y, gradients(y, {x})[0]}));
  EXPECT_EQ(floats(results.at(0)), floats(results.at(1)));
}

TEST_F(GraphTest, StopGradientCutsThePath) {
  const Tensor x = placeholder(DType::kFloat32, {});
  EXPECT_FALSE(gradients(stop_gradient(x) * 2, {x})[0].defined());
  EXPECT_EQ(run(gradients(stop_gradient(x) * x, {x})[0], {{x, 3}}).tensor().item<float>(), 3);
}

TEST_F(GraphTest, AnOpWithoutAGradientIsNamed) {
  const Tensor weights = placeholder(DType::kFloat32, {1});
  const Tensor y = scale_ids({constant<int64_t>({0}), constant<int64_t>({0, 1})}, weights, Combiner::kSum).scales;
  EXPECT_TRUE(throws<Unimplemented>([&] { gradients(y, {weights}); }, {"PruneIds", "stop_gradient"}));
}

TEST_F(GraphTest, AGatheredVariablesGradientIsSparseUnlessItIsAlsoRead) {
  const Variable table(ones({3, 1})), unused(ones({1}));
  const Tensor gathered =
      reduce_sum(table.gather_rows(constant<int64_t>({2, 2}))) + reduce_sum(table.gather_rows(constant<int64_t>({0})));
  const std::vector<Gradient> sparse = variable_gradients(gathered, {table, unused});
  ASSERT_EQ(sparse.size(), 1);
  EXPECT_TRUE(sparse[0].is_sparse());
  EXPECT_THAT(floats(run(sparse[0].dense())), ElementsAre(1, 0, 2));

  const Gradient mixed = variable_gradients(gathered + reduce_sum(table), {table})[0];
  EXPECT_FALSE(mixed.is_sparse());
  EXPECT_THAT(floats(run(mixed.values)), ElementsAre(2, 1, 3));
}

}  // namespace
}  // namespace reckon
