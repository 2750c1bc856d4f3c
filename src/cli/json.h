#pragma once

#include <string>
#include <string_view>

namespace reckon::cli {

/// A byte that is not part of a UTF-8 character is taken for Latin-1, so the result is valid whatever the text.
void append_json_string(std::string& out, std::string_view text);

/// The fewest digits that read back as `number`; null if it is not finite.
void append_json_number(std::string& out, float number);

}  // namespace reckon::cli
