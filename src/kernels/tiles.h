// Element-wise functions and row sums on a tile: a few contiguous rows that fit the first-level cache. A fused loop is
// a list of these. An element's result depends on its operands alone, and a row's on that row.
#pragma once

#include <cstdint>

#include "base/random.h"

namespace reckon::kernels {

enum class TileOp {
  // Of x.
  kCopy,
  kNeg,
  kAbs,
  kSquare,
  kCube,
  kSqrt,
  kRsqrt,
  kRelu,
  kExp,
  kTanh,
  kSigmoid,
  kErf,
  // Of x and y.
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMaximum,   ///< NaN wins.
  kMinimum,   ///< NaN wins.
  kReluGrad,  ///< y > 0 ? x : 0
  kSelect,    ///< x ≠ 0 ? y : z
  // On the rows of an x that does not repeat.
  kSoftmax,
  kLogSoftmax,
  kSumRows,     ///< Gives one number for each row.
  kSpreadRows,  ///< Takes one number for each row.
};

/// The shortest period of a TileOperand.
inline constexpr int64_t kShortestPeriod = 64;

/// Element i is data[i & mask]. So one that repeats every 2ⁿ ≥ kShortestPeriod elements needs only those.
struct TileOperand {
  const float* data = nullptr;
  int64_t mask = -1;
};

struct Tile {
  TileOperand x;
  TileOperand y;
  TileOperand z;
  float* out = nullptr;  ///< May be an operand of its own size.
  int64_t rows = 0;
  int64_t cols = 0;
};

using TileKernel = void (*)(const Tile&);

/// The kernel for this CPU.
TileKernel tile_kernel(TileOp op);

/// out[i] = stream.uniform(first + i) < rate ? 0 : kept
void draw_dropout_mask(const RandomStream& stream, int64_t first, int64_t count, float rate, float kept, float* out);

}  // namespace reckon::kernels
