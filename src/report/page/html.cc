#include "report/page/html.h"

#include <algorithm>
#include <array>
#include <utility>

#include "formats/json_string.h"

namespace reckon::report {
namespace {

// Controls, marks and overrides of direction, separators of lines, what has no width, and noncharacters.
// The joiners U+200C and U+200D are left out, since Persian and emoji are written with them.
constexpr std::array<std::pair<char32_t, char32_t>, 10> kShownAsEscapes{{{0x00, 0x09},
                                                                         {0x0B, 0x1F},
                                                                         {0x7F, 0x9F},
                                                                         {0x061C, 0x061C},
                                                                         {0x200B, 0x200B},
                                                                         {0x200E, 0x200F},
                                                                         {0x2028, 0x202E},
                                                                         {0x2060, 0x206F},
                                                                         {0xFEFF, 0xFEFF},
                                                                         {0xFFFE, 0xFFFF}}};

// Empty if `text` does not start with a character.
std::string_view first_character(std::string_view text) {
  for (size_t length = 1; length <= 4; ++length) {
    if (is_json_text(text.substr(0, length))) return text.substr(0, length);
  }
  return {};
}

char32_t code_point(std::string_view character) {
  char32_t point =
      static_cast<unsigned char>(character[0]) & (character.size() == 1 ? 0x7FU : 0x7FU >> character.size());
  for (const unsigned char byte : character.substr(1)) point = point << 6 | (byte & 0x3F);
  return point;
}

std::string escaped(std::string_view character) {
  if (character == "&") return "&amp;";
  if (character == "<") return "&lt;";
  if (character == ">") return "&gt;";
  if (character == "\"") return "&quot;";
  if (character == "'") return "&#39;";
  const char32_t point = code_point(character);
  const auto holds_it = [&](const auto& range) { return point >= range.first && point <= range.second; };
  if (std::ranges::any_of(kShownAsEscapes, holds_it)) return fmt::format("\\u{:04x}", static_cast<uint32_t>(point));
  return std::string(character);
}

}  // namespace

Html Html::text(std::string_view text, size_t most_characters) {
  std::string markup;
  for (size_t count = 0; !text.empty() && count < most_characters; ++count) {
    const std::string_view character = first_character(text);
    markup += character.empty() ? fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0])) : escaped(character);
    text.remove_prefix(std::max<size_t>(character.size(), 1));
  }
  return Html(text.empty() ? markup : markup + "…");
}

}  // namespace reckon::report
