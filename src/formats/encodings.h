// From the ways in which people save text to UTF-8.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace reckon {

/// What a byte order mark says, or else the zeros of UTF-16. Empty if these first bytes of a file do not tell.
std::string_view apparent_encoding(std::string_view start);

/// Whether `encoding` is a name of UTF-8.
bool means_utf8(std::string_view encoding);

std::string from_windows_1252(std::string_view bytes);

/// Converts a stream of text to UTF-8.
class Transcoder {
 public:
  /// Throws InvalidArgument if iconv does not know `encoding`.
  explicit Transcoder(const std::string& encoding);

  /// Appends to `text`, and returns how many of the `bytes` it took. It stops at a character that is cut or invalid.
  size_t convert(std::string_view bytes, std::string& text);

 private:
  std::unique_ptr<void, int (*)(void*)> converter_;
};

}  // namespace reckon
