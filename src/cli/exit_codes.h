#pragma once

namespace reckon::cli {

inline constexpr int kBadInput = 1;
inline constexpr int kWrongUsage = 2;
inline constexpr int kPeerLost = 138;

}  // namespace reckon::cli
