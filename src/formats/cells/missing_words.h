#pragma once

#include <string_view>

namespace reckon {

/// What people write for a number, date or boolean that is missing. In lower case.
// clang-format off
inline constexpr std::string_view kMissingAmongNumbers[] = {
    "na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "null", "none", "nil", "missing", "unknown", "undefined",
    "(blank)", "not available", "-", "--", "---", "\u2013", "\u2014", ".", "..", "...", "??", "#n/a", "#nv", "#error!",
    "0000-00-00", "0000-00-00 00:00:00"};
// clang-format on

}  // namespace reckon
