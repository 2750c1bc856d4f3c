#pragma once

#include <string_view>

namespace reckon {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
inline constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

/// Where the first character that is not shaped like UTF-8 starts, or npos. The last one may be cut short.
size_t find_invalid_utf8(std::string_view text);

}  // namespace reckon
