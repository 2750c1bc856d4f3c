#include "ops/truncated_normal.h"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace reckon {
namespace {

float plain_rejection(const RandomStream& stream, uint64_t draw) {
  for (uint64_t bits = stream.bits(draw);; bits = stream.bits(bits)) {
    const float x = (static_cast<float>(bits >> 41) + 0.5F) * 0x1p-21F - 2;
    if (static_cast<float>(bits & 0xFFFFFF) * 0x1p-24F < std::exp(-0.5F * x * x)) return x;
  }
}

TEST(TruncatedNormalDraws, AreThoseOfPlainRejection) {
  const RandomStream stream(5);
  std::vector<float> drawn(300'001), expected(drawn.size());
  draw_truncated_normal<float>(stream, 7, 0.5, 0.25, drawn);
  for (uint64_t i = 7; float& x : expected) x = static_cast<float>(0.5 + 0.25 * plain_rejection(stream, i++));
  EXPECT_EQ(drawn, expected);
}

}  // namespace
}  // namespace reckon
