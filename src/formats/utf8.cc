#include "formats/utf8.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace reckon {

size_t find_invalid_utf8(std::string_view text) {
  const auto continues = [](char byte) { return (byte & 0xC0) == 0x80; };
  for (size_t at = 0; at < text.size(); ++at) {
    const auto lead = static_cast<uint8_t>(text[at]);
    if (lead < 0x80) continue;
    const std::string_view rest = text.substr(at + 1, std::countl_one(lead) - 1);
    if (lead < 0xC2 || lead > 0xF4 || !std::ranges::all_of(rest, continues)) return at;
    at += rest.size();
  }
  return std::string_view::npos;
}

}  // namespace reckon
