#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace reckon {

void append_base64(std::string& out, std::string_view bytes);

/// Takes the standard alphabet and the one for URLs, with or without padding and line breaks.
std::optional<std::string> bytes_of_base64(std::string_view text);

}  // namespace reckon
