#include "formats/utf8.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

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

size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const size_t length = lead >= 0xF8 ? 0 : lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : lead >= 0xC0 ? 2 : 0;
  if (length == 0 || length > text.size()) return 0;
  char32_t point = lead & (0x7FU >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    point = point << 6 | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 5> kLeast{0, 0, 0x80, 0x800, 0x10000};
  return point < kLeast[length] || point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF) ? 0 : length;
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (std::array<uint64_t, 4> words; text.size() >= sizeof(words)) {
      std::memcpy(words.data(), text.data(), sizeof(words));
      if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080) == 0) {
        text.remove_prefix(sizeof(words));
        continue;
      }
    }
    const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
    text.remove_prefix(std::ranges::find_if_not(text, is_ascii) - text.begin());
    if (text.empty()) break;
    const size_t length = character_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string_view without_padding(std::string_view text) {
  const auto is_space = [](char byte) { return byte == ' ' || byte == '\t'; };
  while (!text.empty() && (is_space(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(is_space(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (is_space(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(is_space(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

}  // namespace reckon
