#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "base/thread_pool.h"
#include "kernels/convolution.h"
#include "kernels/deep_product.h"
#include "kernels/harness.h"
#include "kernels/pooling.h"
#include "kernels/tiles.h"

namespace reckon::kernels {
namespace {

WindowAxis some_axis(Draws& draws, int64_t size) {
  WindowAxis axis{size, draws.one_of({1, 2, 3, 3, 5}), draws.one_of({1, 1, 2, 3}), draws.one_of({1, 1, 2})};
  const int64_t reach = (axis.taps - 1) * axis.dilation + 1;
  const bool is_padded = reach > size || draws.coin();
  axis.count = (is_padded ? size - 1 : size - reach) / axis.stride + 1;
  axis.padding = std::max<int64_t>((axis.count - 1) * axis.stride + reach - size, 0) / 2;
  return axis;
}

// Calls visit(place in the input, in the filters, in the result) for each pair of a window and a tap.
void for_each_tap(const ConvolutionSizes& sizes, FunctionRef<void(int64_t, int64_t, int64_t)> visit) {
  const auto& [batch, rows, columns, channels, depth] = sizes;
  for (int64_t window = 0; window < batch * rows.count * columns.count; ++window) {
    for (int64_t tap = 0; tap < rows.taps * columns.taps; ++tap) {
      const int64_t line = window / columns.count;
      const int64_t y = line % rows.count * rows.stride - rows.padding + tap / columns.taps * rows.dilation;
      const int64_t x =
          window % columns.count * columns.stride - columns.padding + tap % columns.taps * columns.dilation;
      if (y < 0 || y >= rows.size || x < 0 || x >= columns.size) continue;
      visit(((line / rows.count * rows.size + y) * columns.size + x) * channels, tap * channels * depth,
            window * depth);
    }
  }
}

void check_convolution(Draws& draws, const ConvolutionSizes& sizes) {
  const auto& [batch, rows, columns, channels, depth] = sizes;
  SCOPED_TRACE(testing::Message() << batch << " of " << rows.size << "x" << columns.size << "x" << channels << " by "
                                  << rows.taps << "x" << columns.taps << "x" << depth);
  const FencedMatrix x(draws, batch * rows.size * columns.size, channels), dx(draws, x.rows, x.cols);
  const FencedMatrix w(draws, rows.taps * columns.taps * channels, depth), dw(draws, w.rows, w.cols);
  const FencedMatrix y(draws, batch * rows.count * columns.count, depth), dy(draws, y.rows, y.cols);
  std::vector<double> for_x(x.rows * x.cols), for_w(w.rows * w.cols), for_y(y.rows * y.cols);
  double *x_sums = for_x.data(), *w_sums = for_w.data(), *y_sums = for_y.data();
  for_each_tap(sizes, [&](int64_t pixel, int64_t tap, int64_t window) {
    for (int64_t c = 0; c < sizes.channels; ++c) {
      for (int64_t f = 0, weight = tap + c * sizes.depth; f < sizes.depth; ++f, ++weight) {
        y_sums[window + f] += x.data[pixel + c] * w.data[weight];
        x_sums[pixel + c] += dy.data[window + f] * w.data[weight];
        w_sums[weight] += x.data[pixel + c] * dy.data[window + f];
      }
    }
  });
  on_every_target([&] {
    for (const Matrix out : {Matrix(y), Matrix(dx), Matrix(dw)}) std::fill_n(out.data, out.rows * out.cols, NAN);
    convolve(sizes, x.data, w.data, y.data);
    convolve_back_to_input(sizes, dx.data, w.data, dy.data);
    convolve_back_to_filters(sizes, x.data, dw.data, dy.data);
    EXPECT_TRUE(is_near(y, for_y, 1e-4));
    EXPECT_TRUE(is_near(dx, for_x, 1e-4));
    EXPECT_TRUE(is_near(dw, for_w, 3e-4));
  });
}

TEST(ConvolutionKernels, MatchTheDefinition) {
  Draws draws(1);
  int checked = 0;
  for (int trial = 0; trial < 150; ++trial) {
    const ConvolutionSizes sizes{1 + draws.below(3), some_axis(draws, 1 + draws.below(9)),
                                 some_axis(draws, 1 + draws.below(9)), draws.one_of({1, 3, 8, 17, 64}),
                                 draws.one_of({1, 4, 8, 11, 16, 35})};
    if (!can_convolve(sizes)) continue;
    check_convolution(draws, sizes);
    ++checked;
  }
  EXPECT_GT(checked, 100);
}

TEST(ConvolutionKernels, MatchItAcrossBands) {
  Draws draws(2);
  for (const auto [batch, height, width] : {std::array{3, 37, 19}, {70, 5, 3}, {2, 2, 700}, {19, 18, 16}}) {
    for (int trial = 0; trial < 3; ++trial) {
      check_convolution(draws, {batch, some_axis(draws, height + 3), some_axis(draws, width + 3), 5, 18});
    }
  }
}

TEST(ConvolutionKernels, MatchItInWinogradsCells) {
  Draws draws(7);
  const auto axis = [&](int64_t size) {
    const int64_t padding = draws.below(2);
    return WindowAxis{size, /*taps=*/3, /*stride=*/1, /*dilation=*/1, size - 2 + 2 * padding, padding};
  };
  for (const auto [batch, height, width] : {std::array{1, 6, 6}, {2, 7, 9}, {9, 8, 7}, {2, 25, 22}, {1, 6, 210}}) {
    for (int trial = 0; trial < 2; ++trial) {
      check_convolution(draws, {batch, axis(height), axis(width), draws.one_of({12, 16, 21}), draws.one_of({13, 35})});
    }
  }
}

TEST(ConvolutionKernels, TheNumberOfThreadsChangesNoBit) {
  Draws draws(3);
  const WindowAxis axis{.size = 20, .taps = 3, .stride = 1, .dilation = 1, .count = 20, .padding = 1};
  const ConvolutionSizes sizes{3, axis, axis, 40, 40};
  const FencedMatrix x(draws, 1200, 40), w(draws, 360, 40), y(draws, 1200, 40), dx(draws, 1200, 40), dw(draws, 360, 40);
  const auto with_threads = [&](int threads) {
    set_num_threads(threads);
    convolve(sizes, x.data, w.data, y.data);
    convolve_back_to_input(sizes, dx.data, w.data, y.data);
    convolve_back_to_filters(sizes, x.data, dw.data, y.data);
    return std::array{elements(y), elements(dx), elements(dw)};
  };
  EXPECT_TRUE(with_threads(1) == with_threads(5));
  set_num_threads(0);
}

TEST(DeepProduct, MatchesTheDefinitionWithAnyThreads) {
  Draws draws(8);
  for (const auto [depth, height, width] : {std::array{2050, 33, 37}, {600, 131, 17}, {70, 5, 260}}) {
    const FencedMatrix a(draws, depth, height, 3), b(draws, depth, width, 1), out(draws, height, width, 2);
    std::vector<double> sums(out.rows * out.cols);
    for (int64_t k = 0; k < depth; ++k) {
      const float *left = a.row(k), *right = b.row(k);
      double* sum = sums.data();
      for (int64_t i = 0; i < height; ++i) {
        for (int64_t j = 0; j < width; ++j) *sum++ += left[i] * right[j];
      }
    }
    on_every_target([&] {
      set_num_threads(1);
      multiply_deep(a, b, out);
      EXPECT_TRUE(is_near(out, sums, 1e-4));
      const std::vector<double> alone = elements(out);
      set_num_threads(3);
      multiply_deep(a, b, out);
      EXPECT_EQ(elements(out), alone);
    });
  }
  set_num_threads(0);
}

TEST(PoolingKernel, PicksTheFirstOfTheLargest) {
  Draws draws(9);
  for (const int64_t channels : {1, 3, 4, 7, 8, 21}) {
    const FencedMatrix image(draws, 12, channels), largest(draws, 1, channels);
    for (int64_t i = 0; i < 12 * channels; ++i) image.data[i] = static_cast<float>(draws.below(4));
    std::vector<double> values(channels, -1);
    std::vector<int64_t> expected(channels + 1, -1);
    for (const int64_t pixel : {5, 6, 7, 9, 10, 11}) {
      for (int64_t c = 0; c < channels; ++c) {
        if (image.row(pixel)[c] <= values[c]) continue;
        values[c] = image.row(pixel)[c];
        expected[c] = pixel * channels + c;
      }
    }
    on_every_target([&] {
      std::vector<int64_t> places(channels + 1, -1);
      const PoolWindow window{5 * channels, 2, 3, 4 * channels, channels};
      pick_largest(image.data, window, largest.data, places.data());
      EXPECT_EQ(elements(largest), values);
      EXPECT_EQ(places, expected);
      const float kept = std::exchange(image.row(6)[0], NAN);
      pick_largest(image.data, window, largest.data, places.data());
      EXPECT_TRUE(std::isnan(largest.data[0]));
      image.row(6)[0] = kept;
    });
  }
}

using ScalarTwin = double (*)(double, double, double);
const std::map<TileOp, ScalarTwin> kScalarTwins{
    {TileOp::kCopy, [](double x, double, double) { return x; }},
    {TileOp::kNeg, [](double x, double, double) { return -x; }},
    {TileOp::kAbs, [](double x, double, double) { return std::abs(x); }},
    {TileOp::kSquare, [](double x, double, double) { return x * x; }},
    {TileOp::kCube, [](double x, double, double) { return x * x * x; }},
    {TileOp::kSqrt, [](double x, double, double) { return std::sqrt(x); }},
    {TileOp::kRsqrt, [](double x, double, double) { return 1 / std::sqrt(x); }},
    {TileOp::kRelu, [](double x, double, double) { return x < 0 ? 0 : x; }},
    {TileOp::kExp, [](double x, double, double) { return std::exp(x); }},
    {TileOp::kTanh, [](double x, double, double) { return std::tanh(x); }},
    {TileOp::kSigmoid, [](double x, double, double) { return 1 / (1 + std::exp(-x)); }},
    {TileOp::kErf, [](double x, double, double) { return std::erf(x); }},
    {TileOp::kAdd, [](double x, double y, double) { return x + y; }},
    {TileOp::kSub, [](double x, double y, double) { return x - y; }},
    {TileOp::kMul, [](double x, double y, double) { return x * y; }},
    {TileOp::kDiv, [](double x, double y, double) { return x / y; }},
    {TileOp::kMaximum,
     [](double x, double y, double) { return std::isnan(x) || std::isnan(y) ? NAN : std::max(x, y); }},
    {TileOp::kMinimum,
     [](double x, double y, double) { return std::isnan(x) || std::isnan(y) ? NAN : std::min(x, y); }},
    {TileOp::kReluGrad, [](double x, double y, double) { return y > 0 ? x : 0; }},
    {TileOp::kSelect, [](double x, double y, double z) { return x != 0 ? y : z; }}};

bool is_within_rounding(float actual, double exact) {
  const auto expected = static_cast<float>(exact);
  if (!std::isfinite(expected)) return actual == expected || (std::isnan(actual) && std::isnan(expected));
  return std::abs(actual - exact) <= 6e-7 * std::abs(exact) + std::numeric_limits<float>::min();
}

TEST(TileKernels, ElementsMatchTheirScalarTwins) {
  constexpr int64_t kCount = 3003;
  const std::vector<float> edges{0, 1, -1, 1e-30F, 88.7F, 89, -87, -104, 1e30F, -1e30F, INFINITY, -INFINITY, NAN};
  Draws draws(4);
  const FencedMatrix x(draws, 1, kCount, 0, -6, 6), y(draws, 1, kCount), z(draws, 1, kShortestPeriod);
  const FencedMatrix out(draws, 1, kCount);
  for (int64_t i = 2000; i < kCount; ++i) x.data[i] *= 14;
  for (size_t i = 0; i < edges.size() * edges.size(); ++i) {
    x.data[i] = edges[i / edges.size()];
    y.data[i] = edges[i % edges.size()];
  }
  on_every_target([&] {
    for (const auto& [op, twin] : kScalarTwins) {
      tile_kernel(op)({{x.data}, {y.data}, {z.data, kShortestPeriod - 1}, out.data, 3, kCount / 3});
      for (int64_t i = 0; i < kCount; ++i) {
        ASSERT_TRUE(is_within_rounding(out.data[i], twin(x.data[i], y.data[i], z.data[i % kShortestPeriod])))
            << "op " << static_cast<int>(op) << " of " << x.data[i] << " and " << y.data[i] << " is " << out.data[i];
      }
    }
  });
}

TEST(TileKernels, RowsMatchTheirScalarTwins) {
  Draws draws(5);
  for (const int64_t cols : {1, 3, 8, 13, 32, 77}) {
    const FencedMatrix x(draws, 5, cols, 0, -230, -200), out(draws, 5, cols), sums(draws, 5, 1);
    if (cols > 1) x.data[0] = -1e4;
    std::vector<double> totals(5), shares, logarithms, spread;
    for (int64_t i = 0; i < 5; ++i) {
      double below = 0;
      for (int64_t j = 0; j < cols; ++j) {
        totals[i] += x.row(i)[j];
        below += std::exp(double{x.row(i)[j]});
      }
      for (int64_t j = 0; j < cols; ++j) shares.push_back(std::exp(double{x.row(i)[j]}) / below);
      for (int64_t j = 0; j < cols; ++j) logarithms.push_back(x.row(i)[j] - std::log(below));
      spread.insert(spread.end(), cols, totals[i]);
    }
    on_every_target([&] {
      tile_kernel(TileOp::kSoftmax)({.x = {x.data}, .out = out.data, .rows = 5, .cols = cols});
      EXPECT_TRUE(is_near(out, shares, 1e-6));
      tile_kernel(TileOp::kLogSoftmax)({.x = {x.data}, .out = out.data, .rows = 5, .cols = cols});
      EXPECT_TRUE(is_near(out, logarithms, 1e-6));
      tile_kernel(TileOp::kSumRows)({.x = {x.data}, .out = sums.data, .rows = 5, .cols = cols});
      EXPECT_TRUE(is_near(sums, totals, 1e-6));
      tile_kernel(TileOp::kSpreadRows)({.x = {sums.data}, .out = out.data, .rows = 5, .cols = cols});
      EXPECT_TRUE(is_near(out, spread, 1e-6));
    });
  }
}

TEST(TileKernels, ALongRowKeepsItsDigits) {
  const std::vector<float> row(1'000'003, 0.1F);
  on_every_target([&] {
    float sum = 0;
    tile_kernel(TileOp::kSumRows)({.x = {row.data()}, .out = &sum, .rows = 1, .cols = std::ssize(row)});
    EXPECT_NEAR(sum, 100'000.3, 0.5);
  });
}

TEST(TileKernels, ADropoutMaskFollowsItsStream) {
  Draws draws(6);
  const RandomStream stream(7);
  const FencedMatrix mask(draws, 1, 1001);
  for (const float rate : {0.0F, 0.1F, stream.uniform(500), std::nextafter(stream.uniform(500), 1.0F), 1.0F}) {
    std::vector<double> expected(mask.cols);
    for (int64_t i = 0; i < mask.cols; ++i) expected[i] = stream.uniform(33 + i) < rate ? 0 : 2;
    on_every_target([&] {
      draw_dropout_mask(stream, 33, mask.cols, rate, 2, mask.data);
      EXPECT_EQ(elements(mask), expected);
    });
  }
}

}  // namespace
}  // namespace reckon::kernels
