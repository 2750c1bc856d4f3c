#include "tensor/finite.h"

#include <bit>
#include <limits>

namespace reckon {
namespace {

// Without its sign, NaN is above infinity in these bits, and infinity above all else. Blocks of a fixed size without a
// branch are what the compiler vectorizes.
template <class Float, class Bits>
bool has_bits_above(std::span<const Float> numbers, Bits offset) {
  constexpr size_t kBlock = 32;
  const Bits limit = std::bit_cast<Bits>(std::numeric_limits<Float>::infinity()) + offset;
  const auto is_above = [&](Float x) { return (std::bit_cast<Bits>(x) & std::numeric_limits<Bits>::max()) > limit; };
  Bits found = 0;
  for (; numbers.size() >= kBlock; numbers = numbers.subspan(kBlock)) {
    for (size_t i = 0; i < kBlock; ++i) found |= is_above(numbers[i]) ? 1 : 0;
  }
  for (const Float x : numbers) found |= is_above(x) ? 1 : 0;
  return found != 0;
}

bool has_above_infinity(const Value& value, int offset) {
  if (value.dtype() == DType::kFloat64) return has_bits_above<double, int64_t>(value.data<double>(), offset);
  return value.dtype() == DType::kFloat32 && has_bits_above<float, int32_t>(value.data<float>(), offset);
}

}  // namespace

bool is_finite(const Value& value) { return !has_above_infinity(value, -1); }

bool has_nan(const Value& value) { return has_above_infinity(value, 0); }

}  // namespace reckon
