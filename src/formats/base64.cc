#include "formats/base64.h"

#include <array>
#include <cstdint>

namespace reckon {
namespace {

constexpr std::string_view kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr uint8_t kNoDigit = 64;

constexpr std::array<uint8_t, 256> kDigitValues = [] {
  std::array<uint8_t, 256> values{};
  values.fill(kNoDigit);
  for (uint8_t i = 0; i < kNoDigit; ++i) values[kBase64Digits[i]] = i;
  values['-'] = values['+'];
  values['_'] = values['/'];
  return values;
}();

}  // namespace

void append_base64(std::string& out, std::string_view bytes) {
  uint32_t pending = 0;
  int bits = 0;
  for (const unsigned char byte : bytes) {
    pending = pending << 8 | byte;
    for (bits += 8; bits >= 6; bits -= 6) out += kBase64Digits[pending >> (bits - 6) & 63];
  }
  if (bits > 0) out += kBase64Digits[pending << (6 - bits) & 63];
  out.append((3 - bytes.size() % 3) % 3, '=');
}

std::optional<std::string> bytes_of_base64(std::string_view text) {
  std::string bytes;
  bytes.reserve(text.size() / 4 * 3 + 2);
  uint32_t pending = 0;
  int bits = 0;
  for (const unsigned char letter : text.substr(0, text.find_last_not_of("=\r\n") + 1)) {
    if (letter == '\r' || letter == '\n') continue;
    if (kDigitValues[letter] == kNoDigit) return std::nullopt;
    pending = pending << 6 | kDigitValues[letter];
    bits += 6;
    if (bits >= 8) {
      bits -= 8;
      bytes += static_cast<char>(pending >> bits);
    }
  }
  if (bits == 6) return std::nullopt;  // A last digit that completes no byte.
  return bytes;
}

}  // namespace reckon
