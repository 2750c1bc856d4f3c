#include "kernels/tiles.h"

#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tiles.cc"
#include <hwy/foreach_target.h>

#include "kernels/functions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace reckon::kernels::HWY_NAMESPACE {
namespace {

constexpr int64_t kLongestRunningSum = 2048;

// The comparisons are spelled out because Max and Min lose a NaN on some targets.
template <TileOp kOp>
HWY_INLINE Vec evaluate(Vec x, Vec y, Vec z) {
  using enum TileOp;
  if constexpr (kOp == kNeg) return hn::Neg(x);
  if constexpr (kOp == kAbs) return hn::Abs(x);
  if constexpr (kOp == kSquare) return hn::Mul(x, x);
  if constexpr (kOp == kCube) return hn::Mul(hn::Mul(x, x), x);
  if constexpr (kOp == kSqrt) return hn::Sqrt(x);
  if constexpr (kOp == kRsqrt) return hn::Div(splat(1), hn::Sqrt(x));
  if constexpr (kOp == kRelu) return hn::IfThenZeroElse(hn::Lt(x, zeros()), x);
  if constexpr (kOp == kExp) return exp_of(x);
  if constexpr (kOp == kTanh) return tanh_of(x);
  if constexpr (kOp == kSigmoid) return sigmoid_of(x);
  if constexpr (kOp == kErf) return erf_of(x);
  if constexpr (kOp == kAdd) return hn::Add(x, y);
  if constexpr (kOp == kSub) return hn::Sub(x, y);
  if constexpr (kOp == kMul) return hn::Mul(x, y);
  if constexpr (kOp == kDiv) return hn::Div(x, y);
  if constexpr (kOp == kMaximum) return hn::IfThenElse(hn::Or(hn::Ge(x, y), hn::IsNaN(x)), x, y);
  if constexpr (kOp == kMinimum) return hn::IfThenElse(hn::Or(hn::Le(x, y), hn::IsNaN(x)), x, y);
  if constexpr (kOp == kReluGrad) return hn::IfThenElseZero(hn::Gt(y, zeros()), x);
  if constexpr (kOp == kSelect) return hn::IfThenElse(hn::Eq(x, zeros()), z, y);
  return x;
}

template <TileOp kOp>
void map_elements(const Tile& tile) {
  const auto [x, y, z, out, rows, cols] = tile;
  const auto step = [&](int64_t start, int64_t offset, auto access) RECKON_SIMD_LAMBDA {
    const Vec first = access.load(x.data + (start & x.mask) + offset);
    const Vec second = kOp >= TileOp::kAdd ? access.load(y.data + (start & y.mask) + offset) : first;
    const Vec third = kOp == TileOp::kSelect ? access.load(z.data + (start & z.mask) + offset) : first;
    access.store(evaluate<kOp>(first, second, third), out + start + offset);
  };
  const int64_t count = rows * cols, stretch = 4 * lanes();
  int64_t i = 0;
  for (; stretch <= kShortestPeriod && i + stretch <= count; i += stretch) {
    step(i, 0, Whole{});
    step(i, lanes(), Whole{});
    step(i, 2 * lanes(), Whole{});
    step(i, 3 * lanes(), Whole{});
  }
  for_each_vector(count - i, [&](int64_t j, auto access) RECKON_SIMD_LAMBDA { step(i + j, 0, access); });
}

HWY_INLINE Vec total_of(const float* row, int64_t count) {
  Vec even = zeros(), odd = zeros();
  int64_t i = 0;
  for (; i + 2 * lanes() <= count; i += 2 * lanes()) {
    even = hn::Add(even, Whole().load(row + i));
    odd = hn::Add(odd, Whole().load(row + i + lanes()));
  }
  for_each_vector(count - i,
                  [&](int64_t j, auto access) RECKON_SIMD_LAMBDA { even = hn::Add(even, access.load(row + i + j)); });
  return hn::SumOfLanes(Floats(), hn::Add(even, odd));
}

HWY_INLINE Vec largest_of(const float* row, int64_t count) {
  Vec largest = splat(-std::numeric_limits<float>::infinity());
  int64_t i = 0;
  for (; i + lanes() <= count; i += lanes()) largest = hn::Max(largest, Whole().load(row + i));
  if (i < count) largest = hn::Max(largest, hn::LoadNOr(largest, Floats(), row + i, count - i));
  return hn::MaxOfLanes(Floats(), largest);
}

// Each stage goes through all rows, so that the processor can overlap them.
void softmax_rows(const Tile& tile) {
  const auto [x, y, z, out, rows, cols] = tile;
  for (int64_t first = 0; first < rows * cols; first += cols) {
    const Vec largest = largest_of(x.data + first, cols);
    for_each_vector(cols, [&](int64_t j, auto access) RECKON_SIMD_LAMBDA {
      access.store(hn::Sub(access.load(x.data + first + j), largest), out + first + j);
    });
  }
  map_elements<TileOp::kExp>({.x = {out}, .out = out, .rows = rows, .cols = cols});
  for (float* row = out; row < out + rows * cols; row += cols) {
    const Vec factor = hn::Div(splat(1), total_of(row, cols));
    for_each_vector(cols, [&](int64_t j, auto access)
                              RECKON_SIMD_LAMBDA { access.store(hn::Mul(access.load(row + j), factor), row + j); });
  }
}

void log_softmax_rows(const Tile& tile) {
  const auto [x, y, z, out, rows, cols] = tile;
  for (int64_t first = 0; first < rows * cols; first += cols) {
    const float* row = x.data + first;
    const Vec largest = largest_of(row, cols);
    Vec total = zeros();
    for_each_vector(cols, [&](int64_t j, auto access) RECKON_SIMD_LAMBDA {
      const Vec power = exp_of(hn::Sub(access.load(row + j), largest));
      total = hn::Add(total, j + lanes() <= cols ? power : hn::IfThenElseZero(hn::FirstN(Floats(), cols - j), power));
    });
    const Vec logarithm = splat(std::log(hn::ReduceSum(Floats(), total)));
    for_each_vector(cols, [&](int64_t j, auto access) RECKON_SIMD_LAMBDA {
      access.store(hn::Sub(hn::Sub(access.load(row + j), largest), logarithm), out + first + j);
    });
  }
}

// In halves, because the rounding errors of a running sum grow with its length.
float long_total_of(const float* row, int64_t count) {
  if (count <= kLongestRunningSum) return hn::GetLane(total_of(row, count));
  return long_total_of(row, count / 2) + long_total_of(row + count / 2, count - count / 2);
}

void sum_each_row(const Tile& tile) {
  for (int64_t i = 0; i < tile.rows; ++i) {
    const float* row = tile.x.data + i * tile.cols;
    tile.out[i] =
        tile.cols > kLongestRunningSum ? long_total_of(row, tile.cols) : hn::GetLane(total_of(row, tile.cols));
  }
}

void spread_over_rows(const Tile& tile) {
  const auto [x, y, z, out, rows, cols] = tile;
  for (int64_t i = 0; i < rows; ++i) {
    const Vec value = splat(x.data[i]);
    for_each_vector(cols, [&](int64_t j, auto access) RECKON_SIMD_LAMBDA { access.store(value, out + i * cols + j); });
  }
}

template <int kIndex = 0>
TileKernel map_kernel_for(TileOp op) {
  constexpr auto kOp = static_cast<TileOp>(kIndex);
  if constexpr (kOp < TileOp::kSelect) {
    if (op != kOp) return map_kernel_for<kIndex + 1>(op);
  }
  return map_elements<kOp>;
}

TileKernel tile_kernel(TileOp op) {
  if (op == TileOp::kSoftmax) return softmax_rows;
  if (op == TileOp::kLogSoftmax) return log_softmax_rows;
  if (op == TileOp::kSumRows) return sum_each_row;
  return op == TileOp::kSpreadRows ? spread_over_rows : map_kernel_for(op);
}

// RandomStream::uniform takes the top 24 bits of a draw, which the last step of its scrambling does not change.
void draw_dropout_mask(const RandomStream& stream, int64_t first, int64_t count, float rate, float kept, float* out) {
  const hn::Repartition<uint64_t, Floats> wide;
  const hn::RebindToUnsigned<Floats> narrow;
  const auto mixed = [&](auto x) RECKON_SIMD_LAMBDA {
    x = hn::Mul(hn::Xor(x, hn::ShiftRight<30>(x)), hn::Set(wide, RandomStream::kFirstFactor));
    return hn::BitCast(narrow, hn::Mul(hn::Xor(x, hn::ShiftRight<27>(x)), hn::Set(wide, RandomStream::kSecondFactor)));
  };
  const auto step = hn::Set(wide, RandomStream::kStep), half = hn::Set(wide, lanes() / 2 * RandomStream::kStep);
  auto counters = hn::Add(hn::Set(wide, stream.key()), hn::Mul(hn::Iota(wide, first + 1), step));
  const hn::RebindToSigned<Floats> integers;
  const auto limit = hn::Set(integers, static_cast<int32_t>(std::ceil(rate * 0x1p24F)));
  for_each_vector(count, [&](int64_t i, auto access) RECKON_SIMD_LAMBDA {
    const auto upper = hn::Add(counters, half);
    const auto draws = hn::BitCast(integers, hn::ShiftRight<8>(hn::ConcatOdd(narrow, mixed(upper), mixed(counters))));
    access.store(hn::IfThenZeroElse(hn::RebindMask(Floats(), hn::Lt(draws, limit)), splat(kept)), out + i);
    counters = hn::Add(upper, half);
  });
}

}  // namespace
}  // namespace reckon::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reckon::kernels {

HWY_EXPORT(tile_kernel);
HWY_EXPORT(draw_dropout_mask);

TileKernel tile_kernel(TileOp op) { return HWY_DYNAMIC_DISPATCH(tile_kernel)(op); }

void draw_dropout_mask(const RandomStream& stream, int64_t first, int64_t count, float rate, float kept, float* out) {
  HWY_DYNAMIC_DISPATCH(draw_dropout_mask)(stream, first, count, rate, kept, out);
}

}  // namespace reckon::kernels
#endif
