// The two hashes behind TF's categorical ids. They are frozen: a change would scramble every trained model.
#pragma once

#include <cstdint>
#include <string_view>

namespace reckon {

/// FarmHash's Fingerprint64.
uint64_t fingerprint64(std::string_view bytes);

/// Folds `value` into `hash`, as TF does for each key of a cross. The order matters.
constexpr uint64_t fingerprint_cat64(uint64_t hash, uint64_t value) {
  constexpr uint64_t kMultiplier = 0xc6a4a7935bd1e995;
  const auto mix = [](uint64_t x) { return x ^ (x >> 47); };
  return mix(mix((hash ^ kMultiplier ^ (mix(value * kMultiplier) * kMultiplier)) * kMultiplier) * kMultiplier);
}

}  // namespace reckon
