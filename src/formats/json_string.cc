#include "formats/json_string.h"

#include <fmt/format.h>

#include "formats/utf8.h"

namespace reckon {

bool is_json_text(std::string_view text) { return is_utf8(text); }

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text[0]);
    const size_t length = character_length(text);
    if (length == 2 && byte == 0xC2 && static_cast<unsigned char>(text[1]) < 0xA0) {
      out += fmt::format("\\u{:04x}", static_cast<unsigned char>(text[1]));  // Terminals act on these too.
    } else if (length > 0) {
      out += text.substr(0, length);
    } else if (byte < ' ' || byte > '~') {
      out += fmt::format("\\u{:04x}", byte);
    } else {
      if (byte == '"' || byte == '\\') out += '\\';
      out += text[0];
    }
    text.remove_prefix(length > 0 ? length : 1);
  }
  out += '"';
}

}  // namespace reckon
