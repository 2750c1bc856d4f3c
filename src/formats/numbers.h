// Numbers as tables spell them. The whole text must be the number.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace reckon {

/// "1", "+1.5", ".5", "1e3"; also "nan" and "inf", and too large a number gives infinity: callers check.
std::optional<float> parse_float(std::string_view text);
std::optional<double> parse_double(std::string_view text);
/// The same with this mark in place of the point, or else NaN. An optional would go through memory, and double the
/// time.
double parse_or_nan(std::string_view text, char decimal_mark);

/// "7", "+7", "007"; and "7.0", which is how pandas saves a whole-number column that has gaps.
std::optional<int64_t> parse_integer(std::string_view text);

}  // namespace reckon
