#pragma once

#include <string_view>

namespace reckon {

/// The graph's collections of summaries. Each is a float32 tensor whose node's name is its tag.
inline constexpr std::string_view kScalarSummaries = "summaries/scalar";
inline constexpr std::string_view kHistogramSummaries = "summaries/histogram";

}  // namespace reckon
