#include "kernels/update.h"

#include <cmath>
#include <numeric>

#include "kernels/harness.h"

namespace reckon::kernels {
namespace {

constexpr float kRate = 0.05F;

struct Case {
  const char* name;
  Rule rule;
  int slots;
};

// Each epsilon is large enough to show whether it is inside or outside the root.
constexpr std::array kCases{
    Case{"Sgd", Sgd{}, 0},
    Case{"Momentum", Momentum{.momentum = 0.9F}, 1},
    Case{"Nesterov", Momentum{.momentum = 0.9F, .nesterov = true}, 1},
    Case{"V1Momentum", Momentum{.momentum = 0.9F, .is_v1 = true}, 1},
    Case{"V1Nesterov", Momentum{.momentum = 0.9F, .nesterov = true, .is_v1 = true}, 1},
    Case{"V1RmsProp", RmsProp{.rho = 0.9F, .epsilon = 0.01F, .is_v1 = true}, 2},
    Case{"Adagrad", Adagrad{.epsilon = 0.01F}, 1},
    Case{"Ftrl", Ftrl{.learning_rate_power = -0.5F}, 2},
    Case{"RegularizedFtrl", Ftrl{-0.5F, 0.6F, 0.2F, 0.1F, 0.3F}, 2},
    Case{"FtrlWithAnotherPower", Ftrl{-0.3F, 0.6F, 0.2F, 0.1F, 0.3F}, 2},
    Case{"FtrlWithAFixedRate", Ftrl{.learning_rate_power = 0, .l1 = 0.6F}, 2},
    Case{"RmsProp", RmsProp{.rho = 0.9F, .epsilon = 0.01F}, 1},
    Case{"RmsPropWithMomentum", RmsProp{.rho = 0.9F, .momentum = 0.5F, .epsilon = 0.01F}, 2},
    Case{"Adam", Adam{.beta_1 = 0.9F, .beta_2 = 0.999F, .epsilon = 0.01F}, 2},
};

/// A random variable, and a copy of it that the scalar twin updates.
struct Twins {
  Case setting;
  Draws& draws;
  int64_t rows;
  int64_t width;
  FencedMatrix weights{draws, rows, width};
  FencedMatrix first{draws, rows, width, 0, 0.1F, 1};
  FencedMatrix second{draws, rows, width, 0, 0.1F, 1};
  Trainable variable{weights.data,
                     {setting.slots > 0 ? first.data : nullptr, setting.slots > 1 ? second.data : nullptr}};
  std::array<std::vector<double>, 3> expected{elements(weights), elements(first), elements(second)};

  void scalar_update(int64_t row, const float* gradient) {
    for (int64_t j = 0; j < width; ++j) {
      const int64_t i = row * width + j;
      apply_one(setting.rule, kRate, gradient[j], expected[0][i], expected[1][i], expected[2][i]);
    }
  }

  void expect_alike(double tolerance) const {
    EXPECT_TRUE(is_near(weights, expected[0], tolerance)) << "weights, " << rows << "×" << width;
    EXPECT_TRUE(is_near(first, expected[1], tolerance)) << "first slot, " << rows << "×" << width;
    EXPECT_TRUE(is_near(second, expected[2], tolerance)) << "second slot, " << rows << "×" << width;
  }
};

std::vector<int64_t> distinct_rows(Draws& draws, int64_t count, int64_t bound) {
  std::vector<int64_t> rows(bound);
  std::iota(rows.begin(), rows.end(), 0);
  for (int64_t i = 0; i < count; ++i) std::swap(rows[i], rows[i + draws.below(bound - i)]);
  rows.resize(count);
  return rows;
}

using Update = testing::TestWithParam<Case>;

TEST_P(Update, DenseMatchesItsScalarTwinAfterAHundredSteps) {
  on_every_target([] {
    Draws draws(1);
    for (const int64_t size : {0, 1, 16, 39}) {
      Twins twins{GetParam(), draws, 1, size};
      const FencedMatrix gradient(draws, 100, size);
      for (int64_t step = 0; step < gradient.rows; ++step) {
        apply_dense(GetParam().rule, kRate, twins.variable, std::span(gradient.row(step), size));
        twins.scalar_update(0, gradient.row(step));
      }
      twins.expect_alike(2e-5);
    }
  });
}

TEST_P(Update, RowsMatchTheirScalarTwinAndTheOthersStay) {
  on_every_target([] {
    Draws draws(2);
    for (const int64_t width : {1, 3, 8, 16, 21}) {
      Twins twins{GetParam(), draws, width == 1 ? 400 : 60, width};
      for (const int64_t count : {int64_t{0}, int64_t{1}, int64_t{7}, twins.rows * 3 / 4}) {
        const std::vector<int64_t> rows = distinct_rows(draws, count, twins.rows);
        const FencedMatrix gradient(draws, count, width);
        apply_rows(GetParam().rule, kRate, twins.variable, width, rows, gradient.data);
        for (int64_t i = 0; i < count; ++i) twins.scalar_update(rows[i], gradient.row(i));
      }
      twins.expect_alike(1e-5);
    }
  });
}

TEST_P(Update, ANaNGradientSpoilsItsWeightAndNoOther) {
  on_every_target([] {
    Draws draws(3);
    for (const int64_t width : {1, 19}) {
      const Twins dense{GetParam(), draws, 3, width}, sparse{GetParam(), draws, 3, width};
      const FencedMatrix gradient(draws, 3, width);
      const int64_t size = 3 * width;
      gradient.data[0] = gradient.data[size - 1] = NAN;
      apply_dense(GetParam().rule, kRate, dense.variable, std::span(gradient.data, size));
      apply_rows(GetParam().rule, kRate, sparse.variable, width, std::array<int64_t, 3>{0, 1, 2}, gradient.data);
      for (int64_t i = 0; i < size; ++i) {
        EXPECT_EQ(std::isnan(dense.weights.data[i]), std::isnan(gradient.data[i]));
        EXPECT_EQ(std::isnan(sparse.weights.data[i]), std::isnan(gradient.data[i]));
      }
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Rules, Update, testing::ValuesIn(kCases), [](const auto& test) { return test.param.name; });

TEST(Ftrl, AnEmptyAccumulatorAndNoGradientGiveZeroNotNaN) {
  on_every_target([] {
    float weight = 1, accumulator = 0, linear = 0;
    apply_dense(Ftrl{.learning_rate_power = -0.5F}, kRate, {&weight, {&accumulator, &linear}}, std::array{0.0F});
    EXPECT_EQ(weight, 0);
  });
}

}  // namespace
}  // namespace reckon::kernels
