// Seeded values that favour what parsers get wrong.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "base/random.h"
#include "tensor/value.h"

namespace reckon {

class Draws {
 public:
  explicit Draws(uint64_t seed) : stream_(seed) {}

  uint64_t bits() { return stream_.bits(count_++); }
  size_t below(size_t bound) { return stream_.below(count_++, bound); }
  template <class Range>
  auto pick(const Range& choices) {
    return choices[below(choices.size())];
  }

  /// Of any length in a varint, and either sign.
  int64_t integer() { return static_cast<int64_t>(bits()) >> below(64); }
  /// Any float but NaN, which is not equal to itself.
  float real() {
    const auto number = std::bit_cast<float>(static_cast<uint32_t>(bits()));
    return std::isnan(number) ? INFINITY : number;
  }
  std::string bytes() {
    std::string text(below(8) == 0 ? below(400) : below(6), '\0');
    for (char& byte : text) byte = static_cast<char>(bits());
    return text;
  }
  /// UTF-8, full of what means something in CSV, JSON or YAML.
  std::string text() {
    constexpr std::array kPieces{"a",  "Zed", "7",  "-1.5", " ",  ",",    ";",    "\t", "\n", "\r\n",
                                 "\"", "'",   "\\", "#",    ": ", "- ",   "null", "~",  "{",  "]",
                                 "&a", "*a",  "|",  "%",    "é",  "東京", "🙂",   "<<"};
    std::string result;
    for (size_t count = below(5); count > 0; --count) result += pick(kPieces);
    return result;
  }

  template <class Draw>
  auto list(size_t most, Draw draw) {
    std::vector<decltype(draw())> items;
    for (size_t count = below(most + 1); count > 0; --count) items.push_back(draw());
    return items;
  }

  /// Of any dtype, and perhaps a scalar or empty.
  Value tensor() {
    using enum DType;
    Shape shape;
    for (size_t rank = below(4); rank > 0; --rank) shape.push_back(static_cast<int64_t>(below(6)));
    Value value(pick(std::array{kBool, kUInt8, kInt32, kInt64, kFloat32, kFloat64, kString}), shape);
    if (value.dtype() == kString) {
      for (int64_t i = 0; i < value.size(); ++i) value.append_string(bytes());
    } else {
      for (std::byte& byte : value.mutable_bytes()) {
        byte = static_cast<std::byte>(below(value.dtype() == kBool ? 2 : 256));
      }
    }
    return value;
  }

 private:
  RandomStream stream_;
  uint64_t count_ = 0;
};

/// Stops at the first seed that fails, and names it.
inline void for_seeds(uint64_t count, FunctionRef<void(Draws&)> check) {
  for (uint64_t seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Draws draws(seed);
    check(draws);
  }
}

}  // namespace reckon
