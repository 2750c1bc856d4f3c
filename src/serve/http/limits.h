// What clients may take of the server. docs/serving.md states each of these.
#pragma once

#include <chrono>
#include <cstdint>

namespace reckon::serve {

using Clock = std::chrono::steady_clock;

struct Limits {
  int64_t body_bytes = 32 << 20;  ///< Also after gunzip. At most kMostBodyBytes.
  /// For a whole request to arrive, from its first byte, and again for its whole reply to be taken.
  int transfer_ms = 30'000;
  int connections = 2048;  ///< One more ends the one that has kept the server waiting longest.
};

inline constexpr int64_t kMostBodyBytes = 1'000'000'000;
inline constexpr int64_t kMostHeadBytes = 64 << 10;

/// A request or reply up to this size never waits for larger ones, nor is it refused because of them.
inline constexpr int64_t kSmallBytes = 64 << 10;
/// The larger ones together may hold this much, or two of the largest bodies if that is more.
inline constexpr int64_t kMostHeldBytes = 512 << 20;

/// Longer than the 60 seconds of most load balancers, so that it is they who close.
inline constexpr std::chrono::seconds kIdleTime{75};
/// What is left of `transfer_ms` once the server is stopping.
inline constexpr std::chrono::seconds kDrainTime{5};

}  // namespace reckon::serve
