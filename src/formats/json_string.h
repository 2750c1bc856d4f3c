#pragma once

#include <string>
#include <string_view>

namespace reckon {

/// Whether it is UTF-8 to a JSON reader, and so comes back from `append_json_string` as the same bytes.
bool is_json_text(std::string_view text);

/// A byte that is not part of a UTF-8 character is taken for Latin-1, so the result is valid whatever the text.
void append_json_string(std::string& out, std::string_view text);

}  // namespace reckon
