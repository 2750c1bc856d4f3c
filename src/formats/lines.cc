#include "formats/lines.h"

#include <algorithm>

#include "base/messages.h"

namespace reckon {
namespace {

using std::string_view_literals::operator""sv;

constexpr size_t kLongestLine = size_t{64} << 20;

void skip_byte_order_mark(ByteReader& file) {
  const std::string_view start = file.peek(4);
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") || start.starts_with("\0\0\xFE\xFF"sv)) {
    fail("{} is in UTF-16 or UTF-32, whose lines cannot be split as bytes. Save it as UTF-8.", file.path());
  }
  if (start.starts_with("\xEF\xBB\xBF")) file.take(3);
}

// Up to and with the next line feed, or else all that is left.
std::string_view peek_line(ByteReader& file) {
  for (size_t searched = 0;;) {
    const std::string_view text = file.peek(searched + 1);
    const size_t end = std::min(text.find('\n', searched), text.size());
    if (end > kLongestLine) {
      fail("{}: the line is longer than the limit of 64 MiB. Check that this is a text file.", file.place());
    }
    if (end < text.size() || end == searched) return text.substr(0, end + 1);
    searched = end;
  }
}

}  // namespace

std::optional<std::string_view> read_line(ByteReader& file) {
  const bool is_first = file.offset() == 0;
  if (is_first) {
    refuse_other_compression(file.path(), file.peek(1));
    skip_byte_order_mark(file);
  }
  std::string_view line = peek_line(file);
  char* const first = file.take(line.size()).data();
  const bool is_ended = line.ends_with('\n');
  if (is_ended) line.remove_suffix(1);

  if (const size_t cr = line.find('\r'); cr != std::string_view::npos) {
    if (is_first && !is_ended && cr + 1 < line.size()) {
      warn("{} has carriage returns but no line feed, so it is read as one line. Save it with LF or CRLF.",
           file.path());
    }
    line = {first, std::remove(first + cr, first + line.size(), '\r')};
  }
  return is_ended || !line.empty() ? std::optional(line) : std::nullopt;
}

// The other ZLIB headers, such as "x^", can begin a text.
Compression detect_text_compression(std::string_view start) {
  const Compression apparent = apparent_compression(start);
  if (apparent != Compression::kZlib || start.starts_with("x\x9C") || start.starts_with("x\x01")) return apparent;
  // A short text may pass for the start of a stream, but a real one has a control character every few bytes.
  const auto is_control = [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' '); };
  return std::ranges::any_of(start, is_control) && inflates(start) ? apparent : Compression::kNone;
}

}  // namespace reckon
