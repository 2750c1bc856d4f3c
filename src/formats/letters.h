// The characters of UTF-8 text.
#pragma once

#include <string>
#include <string_view>

namespace reckon {

inline constexpr char32_t kNoCharacter = 0x110000;

/// Passes the first character of `text`, which is not empty. A byte that starts none is passed as kNoCharacter.
char32_t take_character(std::string_view& text);

/// Changes only A to Z, whatever the locale is.
std::string lower_ascii(std::string_view text);

/// Unicode's lower case, as TensorFlow's StringLower gives it. Bytes that are not UTF-8 stay.
void lower_letters(std::string_view text, std::string& out);

}  // namespace reckon
