// Rejection from the uniform distribution on [−2, 2]: the top bits of a try are its number, and the low 24 its height,
// which must lie under the bell curve. A rejected try's bits say which draw is next. Embedding tables are large, so a
// table settles nearly every try without an exponential, and the tries of a block go in rounds, without a branch.
#include "ops/truncated_normal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace reckon {
namespace {

constexpr int kStripBits = 10;
constexpr size_t kTriesInBlock = 512;

float number_of_try(uint64_t bits) { return (static_cast<float>(bits >> 41) + 0.5F) * 0x1p-21F - 2; }

float bell_height(uint64_t bits) {
  const float x = number_of_try(bits);
  return std::exp(-0.5F * x * x) * 0x1p24F;
}

// Across a strip, the curve stays within [low, low + span).
struct BellStrip {
  uint32_t low = 0;
  uint32_t span = 0;
};

using BellStrips = std::array<BellStrip, 1 << kStripBits>;

BellStrips make_bell_strips() {
  constexpr uint32_t kMargin = 8;  // For rounding.
  BellStrips strips;
  for (uint64_t i = 0; i < strips.size(); ++i) {
    const float left = bell_height(i << (64 - kStripBits)), right = bell_height(((i + 1) << (64 - kStripBits)) - 1);
    strips[i] = {static_cast<uint32_t>(std::min(left, right)) - kMargin,
                 static_cast<uint32_t>(std::abs(left - right)) + 2 * kMargin};
  }
  return strips;
}

bool is_above_bell(uint64_t bits, const BellStrips& strips) {
  const uint32_t height = bits & 0xFFFFFF;
  const BellStrip strip = strips[bits >> (64 - kStripBits)];
  if (height - strip.low >= strip.span) [[likely]] {
    return height >= strip.low;
  }
  return static_cast<float>(height) >= bell_height(bits);
}

// Listing the rejected tries is a loop of its own, so that no store's address waits for the arithmetic.
void draw_within_two(const RandomStream stream, uint64_t first, std::span<uint64_t> tries) {
  static const BellStrips strips = make_bell_strips();
  std::array<uint16_t, kTriesInBlock> open;
  for (size_t i = 0; i < tries.size(); ++i) {
    tries[i] = first + i;
    open[i] = i;
  }
  for (size_t count = tries.size(); count > 0;) {
    std::array<bool, kTriesInBlock> is_rejected;
    for (size_t i = 0; i < count; ++i) {
      uint64_t& bits = tries[open[i]];
      bits = stream.bits(bits);
      is_rejected[i] = is_above_bell(bits, strips);
    }
    for (size_t i = 0, end = std::exchange(count, 0); i < end; ++i) {
      open[count] = open[i];
      count += static_cast<size_t>(is_rejected[i]);
    }
  }
}

}  // namespace

template <class T>
void draw_truncated_normal(const RandomStream& stream, int64_t first, double offset, double scale, std::span<T> out) {
  std::array<uint64_t, kTriesInBlock> tries;
  for (size_t done = 0; done < out.size(); done += kTriesInBlock) {
    const std::span<uint64_t> block(tries.data(), std::min(kTriesInBlock, out.size() - done));
    draw_within_two(stream, first + done, block);
    std::ranges::transform(block, out.begin() + done,
                           [=](uint64_t bits) { return static_cast<T>(offset + scale * number_of_try(bits)); });
  }
}

template void draw_truncated_normal(const RandomStream&, int64_t, double, double, std::span<float>);
template void draw_truncated_normal(const RandomStream&, int64_t, double, double, std::span<double>);

}  // namespace reckon
