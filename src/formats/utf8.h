#pragma once

#include <string_view>

namespace reckon {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
inline constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

/// Where the first character that is not shaped like UTF-8 starts, or npos. The last one may be cut short.
size_t find_invalid_utf8(std::string_view text);

/// The length of the multi-byte character that starts `text`, or 0. Overlong forms, surrogates and code points past
/// U+10FFFF count as none.
size_t character_length(std::string_view text);

/// As strictly, and with the last character whole.
bool is_utf8(std::string_view text);

/// Without the spaces, no-break spaces and tabs around it.
std::string_view without_padding(std::string_view text);

}  // namespace reckon
