#include "formats/letters.h"

#include <algorithm>
#include <bit>
#include <clocale>
#include <cstdint>
#include <cwctype>
#include <utility>

#include "base/messages.h"
#include "formats/cells/scanner.h"

namespace reckon {
namespace {

constexpr char32_t kDottedCapitalI = 0x130, kCapitalSigma = 0x3A3;

locale_t unicode_locale() {
  static const locale_t kLocale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (kLocale == nullptr) fail<Unimplemented>("Text beyond ASCII needs the C library's locale C.UTF-8. Install it.");
  return kLocale;
}

bool has_case(char32_t code) {
  return iswlower_l(code, unicode_locale()) != 0 || iswupper_l(code, unicode_locale()) != 0;
}

bool ends_word(char32_t previous, std::string_view rest) {
  return has_case(previous) && (rest.empty() || !has_case(take_character(rest)));
}

void append_character(char32_t code, std::string& out) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>((trailing == 0 ? 0 : 0xFF80 >> trailing) | (code >> (6 * trailing)));
  for (int i = trailing - 1; i >= 0; --i) out += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
}

}  // namespace

char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const size_t trailing = std::countl_one(lead) - 1;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < trailing) return kNoCharacter;
  char32_t code = lead & (0x3F >> trailing);
  for (const char byte : text.substr(0, trailing)) {
    if ((byte & 0xC0) != 0x80) return kNoCharacter;
    code = code << 6 | (byte & 0x3F);
  }
  text.remove_prefix(trailing);
  return code;
}

std::string lower_ascii(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), ascii_lower);
  return lower;
}

void lower_letters(std::string_view text, std::string& out) {
  out.clear();
  for (char32_t code = 0; !text.empty();) {
    const std::string_view before = text;
    const char32_t previous = std::exchange(code, take_character(text));
    if (code < 0x80 || code >= kNoCharacter) {
      for (const char byte : before.substr(0, before.size() - text.size())) out += ascii_lower(byte);
    } else if (code == kDottedCapitalI) {
      out += "i\u0307";
    } else if (code == kCapitalSigma && ends_word(previous, text)) {
      out += "ς";
    } else {
      append_character(towlower_l(code, unicode_locale()), out);
    }
  }
}

}  // namespace reckon
