#include "formats/encodings.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>

#include "base/messages.h"
#include "formats/utf8.h"

namespace reckon {
namespace {

using std::string_view_literals::operator""sv;

// Capitals and digits alone: Python and Windows spell the names more freely than iconv does.
std::string bare_encoding(std::string_view encoding) {
  std::string name;
  for (const unsigned char letter : encoding) {
    if (std::isalnum(letter) != 0) name += static_cast<char>(std::toupper(letter));
  }
  return name == "ANSI" ? "CP1252" : name;
}

}  // namespace

std::string_view apparent_encoding(std::string_view start) {
  if (start.starts_with(kByteOrderMark)) return "UTF-8";
  if (start.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (start.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (start.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (start.starts_with("\xFE\xFF")) return "UTF-16BE";

  // In any script, a table or a job has many characters of ASCII, and no control characters but spaces.
  size_t little = 0, big = 0;
  const size_t units = std::min<size_t>(start.size() / 2, 2048);
  const auto is_ascii_text = [](char byte) { return byte == '\t' || byte == '\n' || byte == '\r' || byte >= ' '; };
  for (size_t i = 0; i < 2 * units; i += 2) {
    if (start[i] == 0 && start[i + 1] == 0) return "";
    little += start[i + 1] == 0 && is_ascii_text(start[i]) ? 1 : 0;
    big += start[i] == 0 && is_ascii_text(start[i + 1]) ? 1 : 0;
  }
  const auto [fewer, more] = std::minmax(little, big);
  if (more < 2 || 8 * more < units || 4 * fewer > more) return "";
  return little > big ? "UTF-16LE" : "UTF-16BE";
}

bool means_utf8(std::string_view encoding) {
  const std::string name = bare_encoding(encoding);
  return name == "UTF8" || name == "UTF8SIG";
}

// Not left to iconv, which refuses the five bytes that Windows itself reads as control characters.
std::string from_windows_1252(std::string_view bytes) {
  constexpr std::u16string_view kUnlikeLatin1 = u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
  static_assert(kUnlikeLatin1.size() == 32);
  std::string text;
  for (const unsigned char byte : bytes) {
    const unsigned point = byte >= 0x80 && byte < 0xA0 ? kUnlikeLatin1[byte - 0x80] : byte;
    if (point >= 0x800) {
      text += {static_cast<char>(0xE0 | point >> 12), static_cast<char>(0x80 | (point >> 6 & 0x3F))};
    } else if (point >= 0x80) {
      text += static_cast<char>(0xC0 | point >> 6);
    }
    text += static_cast<char>(point < 0x80 ? point : 0x80 | (point & 0x3F));
  }
  return text;
}

Transcoder::Transcoder(const std::string& encoding) : converter_(nullptr, iconv_close) {
  std::string hyphenated = encoding;
  std::ranges::replace(hyphenated, '_', '-');
  for (const std::string& name : {encoding, hyphenated, means_utf8(encoding) ? "UTF-8" : bare_encoding(encoding)}) {
    if (name.empty()) continue;  // That would be the locale's.
    if (iconv_t converter = iconv_open("UTF-8", name.c_str()); reinterpret_cast<intptr_t>(converter) != -1) {
      converter_.reset(converter);
      return;
    }
  }
  fail("The encoding {} is not known. Use one such as utf-8, windows-1252, windows-1251, shift_jis or utf-16le.",
       quote(encoding));
}

size_t Transcoder::convert(std::string_view bytes, std::string& text) {
  size_t from_left = bytes.size(), to_left = 4 * bytes.size();
  text.resize(text.size() + to_left);
  char *from = const_cast<char*>(bytes.data()), *to = text.data() + text.size() - to_left;
  iconv(converter_.get(), &from, &from_left, &to, &to_left);
  text.resize(text.size() - to_left);
  return bytes.size() - from_left;
}

}  // namespace reckon
