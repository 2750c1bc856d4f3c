#include "kernels/matmul.h"

#include <fmt/format.h>

#include <cmath>

#include "kernels/harness.h"
#include "reckon/base/threads.h"

namespace reckon::kernels {
namespace {

std::vector<double> scalar_matmul(const Product& product, int64_t rows, int64_t cols) {
  const auto& [a, b, transpose_a, transpose_b, bias, relu, mask] = product;
  const int64_t depth = transpose_a ? a.rows : a.cols;
  std::vector<double> out;
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < cols; ++j) {
      double sum = bias == nullptr ? 0 : bias[j];
      for (int64_t k = 0; k < depth; ++k) {
        const double left = a.data[transpose_a ? k * a.stride + i : i * a.stride + k];
        sum += left * b.data[transpose_b ? j * b.stride + k : k * b.stride + j];
      }
      const bool is_cut = (relu && sum < 0) || (mask.data != nullptr && !(mask.row(i)[j] > 0));
      out.push_back(is_cut ? 0 : sum);
    }
  }
  return out;
}

/// A product of the given size, with a random layout and epilogue.
struct RandomProduct {
  Draws& draws;
  int64_t rows;
  int64_t depth;
  int64_t cols;
  bool transpose_a = draws.coin();
  bool transpose_b = draws.coin();
  FencedMatrix a = operand(rows, depth, transpose_a);
  FencedMatrix b = operand(depth, cols, transpose_b);
  FencedMatrix bias = operand(1, cols);
  FencedMatrix mask = operand(rows, cols);
  FencedMatrix out = operand(rows, cols);
  Product product{.a = a,
                  .b = b,
                  .transpose_a = transpose_a,
                  .transpose_b = transpose_b,
                  .bias = draws.coin() ? bias.data : nullptr,
                  .relu = draws.coin(),
                  .mask = draws.coin() ? ConstMatrix(mask) : ConstMatrix()};

  FencedMatrix operand(int64_t height, int64_t width, bool transpose = false) {
    if (transpose) std::swap(height, width);
    return {draws, height, width, draws.one_of({0, 0, 3, 250})};
  }

  void check() const {
    const std::vector<double> expected = scalar_matmul(product, rows, cols);
    on_every_target([&] {
      for (int64_t i = 0; i < rows; ++i) std::fill_n(out.row(i), cols, NAN);
      matmul(product, out);
      EXPECT_TRUE(is_near(out, expected, 1e-4))
          << fmt::format("{}×{}×{}, transposed: {} and {}", rows, depth, cols, transpose_a, transpose_b);
    });
  }
};

TEST(Matmul, MatchesItsScalarTwinOnSmallAndEmptyShapes) {
  Draws draws(1);
  for (int trial = 0; trial < 400; ++trial) {
    RandomProduct{draws, draws.below(20), draws.below(12), draws.below(70)}.check();
  }
}

TEST(Matmul, MatchesItsScalarTwinWhenASideIsOne) {
  Draws draws(2);
  const auto side = [&] { return draws.one_of({1, 1, 1, 0, 5, 16, 37}); };
  for (int trial = 0; trial < 600; ++trial) RandomProduct{draws, side(), side(), side()}.check();
}

TEST(Matmul, MatchesItsScalarTwinAcrossBlocks) {
  Draws draws(3);
  for (int trial = 0; trial < 24; ++trial) {
    RandomProduct{draws, draws.one_of({2, 17, 50, 101}), draws.one_of({40, 512, 1031}), draws.one_of({1, 3, 25, 53})}
        .check();
  }
}

TEST(Matmul, AWeightsGradientOverManyRowsMatchesItsScalarTwinAndItself) {
  Draws draws(6);
  for (const int64_t batch : {256, 301}) {
    RandomProduct gradient{draws, 61, batch, 29, /*transpose_a=*/true, /*transpose_b=*/false};
    gradient.product = {.a = gradient.a, .b = gradient.b, .transpose_a = true};
    set_num_threads(1);
    gradient.check();
    const std::vector<double> alone = elements(gradient.out);
    set_num_threads(5);
    gradient.check();
    EXPECT_TRUE(is_near(gradient.out, alone, 0));
  }
  set_num_threads(0);
}

TEST(Matmul, GivesTheSameBitsOnAnyNumberOfThreads) {
  Draws draws(4);
  for (int trial = 0; trial < 6; ++trial) {
    const RandomProduct large{draws, draws.one_of({20, 149}), draws.one_of({300, 601}), 203};
    on_every_target([&] {
      set_num_threads(1);
      matmul(large.product, large.out);
      const std::vector<double> alone = elements(large.out);
      for (const int threads : {2, 5}) {
        set_num_threads(threads);
        for (int64_t i = 0; i < large.rows; ++i) std::fill_n(large.out.row(i), large.cols, NAN);
        matmul(large.product, large.out);
        EXPECT_TRUE(is_near(large.out, alone, 0)) << threads << " threads";
      }
    });
  }
  set_num_threads(0);
}

// Keeps one element in `one_in`.
void thin_out(Draws& draws, Matrix matrix, int64_t one_in) {
  for (int64_t i = 0; i < matrix.rows; ++i) {
    for (float& element : std::span(matrix.row(i), matrix.cols)) element = draws.below(one_in) == 0 ? element : 0;
  }
}

TEST(Matmul, SkipsZerosAndMatchesItsScalarTwin) {
  Draws draws(8);
  for (int trial = 0; trial < 60; ++trial) {
    RandomProduct sparse{draws, draws.one_of({32, 45, 103}), draws.one_of({32, 65, 300, 531}), 21 + draws.below(200)};
    const bool is_gradient = sparse.transpose_a && !sparse.transpose_b;
    if (is_gradient) sparse.product = {.a = sparse.a, .b = sparse.b, .transpose_a = true};
    thin_out(draws, is_gradient && trial % 4 > 0 ? sparse.b : sparse.a, draws.one_of({2, 8, 1000}));
    set_num_threads(static_cast<int>(draws.one_of({1, 2, 7})));
    sparse.check();
  }
  set_num_threads(0);
}

TEST(Matmul, SkippingZerosChangesNoBitAndHidesNoInfinity) {
  Draws draws(9);
  const FencedMatrix a(draws, 40, 200), b(draws, 200, 131), whole(draws, 40, 131), by_rows(draws, 40, 131);
  thin_out(draws, a, 8);
  a.row(3)[199] = NAN;
  for (const float last : {1.0F, INFINITY}) {
    b.row(199)[130] = last;
    on_every_target([&] {
      matmul({a, b}, whole);
      // Too few rows at a time to be worth listing.
      for (int64_t i = 0; i < a.rows; i += 8) matmul({a.row_range(i, 8), b}, by_rows.row_range(i, 8));
      for (int64_t i = 0; i < whole.rows * whole.cols; ++i) {
        ASSERT_TRUE(std::isnan(by_rows.data[i]) ? std::isnan(whole.data[i]) : whole.data[i] == by_rows.data[i]) << i;
      }
    });
  }
}

TEST(Matmul, ReluKeepsANaNInItsRow) {
  Draws draws(5);
  for (const int64_t cols : {1, 3, 25, 50}) {
    const FencedMatrix a(draws, 7, 9), b(draws, 9, cols), out(draws, 7, cols);
    a.row(2)[8] = NAN;
    on_every_target([&] {
      matmul({.a = a, .b = b, .relu = true}, out);
      for (int64_t i = 0; i < out.rows * cols; ++i) EXPECT_EQ(std::isnan(out.data[i]), i / cols == 2);
    });
  }
}

TEST(Matmul, AMaskOfZeroOrNaNClearsEvenANaN) {
  Draws draws(6);
  for (const int64_t cols : {1, 3, 25}) {
    const FencedMatrix a(draws, 2, 1, 0, NAN), b(draws, 1, cols), mask(draws, 2, cols, 0, 0, 0), out(draws, 2, cols);
    mask.data[0] = NAN;
    on_every_target([&] {
      matmul({.a = a, .b = b, .mask = mask}, out);
      EXPECT_TRUE(is_near(out, std::vector<double>(2 * cols), 0));
    });
  }
}

TEST(SumRows, MatchesItsScalarTwin) {
  Draws draws(7);
  for (int trial = 0; trial < 100; ++trial) {
    const int64_t cols = draws.one_of({0, 1, 2, 8, 25, 75});
    const FencedMatrix matrix(draws, draws.one_of({0, 1, 7, 40, 515}), cols, draws.below(2)), out(draws, 1, cols);
    std::vector<double> expected(cols);
    for (int64_t i = 0; i < matrix.rows; ++i) {
      for (int64_t j = 0; j < cols; ++j) expected[j] += matrix.row(i)[j];
    }
    on_every_target([&] {
      std::fill_n(out.data, cols, NAN);
      sum_rows(matrix, out.data);
      EXPECT_TRUE(is_near(out, expected, 1e-4)) << matrix.rows << "×" << cols;
    });
  }
}

}  // namespace
}  // namespace reckon::kernels
