// Counter-based random numbers: draw `i` of a stream is a function of the stream's key and of `i`. So threads can share
// a stream in any way, and a saved stream is just its key.
#pragma once

#include <cstdint>

namespace reckon {

class RandomStream {
 public:
  // SplitMix64's constants. With these and the key, a device draws the same numbers.
  static constexpr uint64_t kStep = 0x9E3779B97F4A7C15;
  static constexpr uint64_t kFirstFactor = 0xBF58476D1CE4E5B9;
  static constexpr uint64_t kSecondFactor = 0x94D049BB133111EB;

  constexpr explicit RandomStream(uint64_t seed) : key_(scramble(seed)) {}

  [[nodiscard]] constexpr uint64_t key() const { return key_; }

  /// An independent stream for each `tag`.
  [[nodiscard]] constexpr RandomStream fork(uint64_t tag) const { return RandomStream(key_ ^ scramble(~tag)); }

  /// SplitMix64's output at position `i`.
  [[nodiscard]] constexpr uint64_t bits(uint64_t i) const { return scramble(key_ + (i + 1) * kStep); }

  /// Uniform in [0, 1).
  [[nodiscard]] constexpr float uniform(uint64_t i) const { return static_cast<float>(bits(i) >> 40) * 0x1p-24F; }

  /// Uniform in [0, bound).
  [[nodiscard]] constexpr uint64_t below(uint64_t i, uint64_t bound) const {
    return static_cast<uint64_t>((static_cast<__uint128_t>(bits(i)) * bound) >> 64);
  }

 private:
  static constexpr uint64_t scramble(uint64_t x) {
    x = (x ^ (x >> 30)) * kFirstFactor;
    x = (x ^ (x >> 27)) * kSecondFactor;
    return x ^ (x >> 31);
  }

  uint64_t key_;
};

/// A seed from the system's entropy, for runs that were given none.
uint64_t fresh_seed();

}  // namespace reckon
