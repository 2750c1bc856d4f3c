#include "formats/table/row_splitter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "formats/utf8.h"

namespace reckon {
namespace {

constexpr uint64_t kEachByte = 0x0101010101010101;

// Sets the top bit of the first byte of `word` that is below `limit`. Later bytes may be marked falsely.
uint64_t mark_below(uint64_t word, uint8_t limit) { return (word - kEachByte * limit) & ~word & (kEachByte * 0x80); }

constexpr ptrdiff_t kBlockSize = 64;

// A bit for each byte of a block.
struct Marks {
  uint64_t delimiters = 0;
  uint64_t blanks = 0;  // What may have to be trimmed: spaces, and all that is not ASCII.
  uint64_t stops = 0;   // Quotes, and low control bytes such as line ends.
};

using Bytes [[gnu::vector_size(16)]] = int8_t;

uint64_t top_bits(Bytes bytes) {
#if defined(__SSE2__)
  return _mm_movemask_epi8(std::bit_cast<__m128i>(bytes));
#else
  // Multiplying by this brings the top bits of a word's bytes together in its last byte.
  constexpr uint64_t kGather = 0x0002040810204081;
  const auto [low, high] = std::bit_cast<std::array<uint64_t, 2> >(bytes & -128);
  return (low * kGather >> 56) | (high * kGather >> 56) << 8;
#endif
}

inline Marks mark_block(const char* block, char delimiter) {
  Marks marks;
#pragma GCC unroll 4
  for (size_t at = 0; at < kBlockSize; at += sizeof(Bytes)) {
    Bytes bytes;
    std::memcpy(&bytes, block + at, sizeof(bytes));
    marks.delimiters |= top_bits(bytes == static_cast<int8_t>(delimiter)) << at;
    marks.blanks |= top_bits(bytes <= ' ') << at;
    marks.stops |= top_bits((bytes == '"') | ((bytes >= 0) & (bytes <= '\r'))) << at;
  }
  return {marks.delimiters, marks.blanks & ~marks.delimiters, marks.stops & ~marks.delimiters};
}

bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

bool is_space(char byte) { return byte == ' ' || byte == '\t'; }

inline std::string_view trim_end(std::string_view cell) {
  while (!cell.empty() && static_cast<signed char>(cell.back()) <= ' ') {
    if (is_space(cell.back())) {
      cell.remove_suffix(1);
    } else if (cell.ends_with(kNoBreakSpace)) {
      cell.remove_suffix(kNoBreakSpace.size());
    } else {
      break;
    }
  }
  return cell;
}

// A spreadsheet is told to keep the zeros of 007 with the formula ="007".
std::string_view without_formula(std::string_view cell) {
  const bool is_formula = cell.starts_with("=\"") && cell.find('"', 2) == cell.size() - 1;
  return is_formula ? cell.substr(2, cell.size() - 3) : cell;
}

}  // namespace

inline bool RowSplitter::ends_field(char byte) const {
  return byte == delimiter_ || is_line_end(byte) || (delimiter_ == ' ' && byte == '\t');
}

inline const char* RowSplitter::skip_spaces(const char* at, const char* end) const {
  while (at != end && static_cast<signed char>(*at) <= ' ') {
    if (*at == ' ' || (*at == '\t' && delimiter_ != '\t')) {
      ++at;
    } else if (std::string_view(at, end).starts_with(kNoBreakSpace)) {
      at += kNoBreakSpace.size();
    } else {
      break;
    }
  }
  return at;
}

// Looks at eight bytes at a time for the delimiter or a low control byte, as tabs and line ends are.
inline const char* RowSplitter::find_field_end(const char* at, const char* end) const {
  const uint64_t delimiters = kEachByte * static_cast<uint8_t>(delimiter_);
  while (end - at >= 8) {
    uint64_t word = 0;
    std::memcpy(&word, at, sizeof(word));
    const uint64_t marks = mark_below(word ^ delimiters, 1) | mark_below(word, '\r' + 1);
    if (marks == 0) {
      at += sizeof(word);
      continue;
    }
    at += std::countr_zero(marks) / 8;
    if (ends_field(*at)) return at;
    ++at;
  }
  while (at != end && !ends_field(*at)) ++at;
  return at;
}

inline std::string_view* RowSplitter::room_for(size_t more) {
  if (cells_.size() < count_ + more) cells_.resize(2 * (count_ + more));
  return &cells_[count_];
}

inline void RowSplitter::add(std::string_view cell) {
  *room_for(1) = cell;
  ++count_;
}

// The usual case: adds the cells that a delimiter ends before any quote or line end, and returns where the next starts.
inline const char* RowSplitter::take_plain_cells(const char* start, const char* end) {
  const char delimiter = delimiter_;
  bool has_blanks = false;
  for (const char* block = start; end - block >= kBlockSize && count_ + kBlockSize < kMostFields; block += kBlockSize) {
    const auto [delimiters, blanks, stops] = mark_block(block, delimiter);
    has_blanks = has_blanks || (blanks & (stops - 1) & ~stops) != 0;
    std::string_view* cell = room_for(kBlockSize);
    for (uint64_t ends = delimiters & (stops - 1) & ~stops; ends != 0; ends &= ends - 1) {
      const char* const at = block + std::countr_zero(ends);
      *cell++ = has_blanks ? trim_end({skip_spaces(start, at), at}) : std::string_view(start, at);
      start = at + 1;
    }
    count_ = cell - cells_.data();
    if (stops != 0) break;
  }
  return start;
}

bool RowSplitter::closes_cell(std::string_view line, size_t quote) const {
  if (quote >= line.size()) return false;
  const char* const after = line.data() + quote + 1;
  const char* const end = line.data() + line.size();
  const char* const next = skip_spaces(after, end);
  return next == end || ends_field(*after) || ends_field(*next);
}

// Spark and MySQL write a quote as \". That reading is taken only where it ends the cell on its line and RFC 4180 does
// not, so "C:\" stays a folder. `rest` follows the opening quote.
[[gnu::noinline]] const char* RowSplitter::take_backslashed(std::string_view rest, size_t usual_close) {
  const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
  const auto is_escape = [&](size_t i) { return line.substr(i, 2) == R"(\")" || line.substr(i, 2) == R"(\\)"; };
  size_t close = 0;
  while (close < line.size() && line[close] != '"') close += is_escape(close) ? 2 : 1;
  if (closes_cell(line, usual_close) || !closes_cell(line, close)) return nullptr;

  if (unescaped_.empty()) unescaped_.reserve(rest.size());
  const size_t start = unescaped_.size();
  for (size_t i = 0; i < close; ++i) {
    if (is_escape(i)) ++i;
    unescaped_ += line[i];
  }
  add(std::string_view(unescaped_).substr(start));
  return rest.data() + close + 1;
}

// Adds the cell that `quote` opens and returns where it ends, or null if it does not.
const char* RowSplitter::take_quoted(const char* quote, const char* end) {
  const std::string_view rest(quote + 1, end);
  const size_t first = rest.find('"');
  size_t close = first;
  while (close < rest.size() && rest.substr(close + 1).starts_with('"')) close = rest.find('"', close + 2);
  if (rest.substr(0, first).ends_with('\\')) [[unlikely]] {
    if (const char* const closed = take_backslashed(rest, close)) return closed;
  }
  if (close == std::string_view::npos) return nullptr;

  if (close == first) {
    add(rest.substr(0, close));
  } else {
    // Room for all that the row could hold, so that earlier cells never move.
    if (unescaped_.empty()) unescaped_.reserve(rest.size());
    const size_t start = unescaped_.size();
    for (size_t i = 0; i < close; i += rest[i] == '"' ? 2 : 1) unescaped_ += rest[i];
    add(without_formula(std::string_view(unescaped_).substr(start)));
  }
  has_quotes_ = true;
  return rest.data() + close + 1;
}

RowStatus RowSplitter::split(std::string_view text, bool is_all) {
  count_ = 0;
  unescaped_.clear();
  inner_lines_ = 0;
  has_quotes_ = false;
  const char* const end = text.data() + text.size();
  const char* at = text.data() + (text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  const auto finish = [&](const char* last_line, RowStatus status) {
    const size_t rest = line_size({last_line, end}, is_all);
    size_ = last_line - text.data() + rest;
    return rest > 0 || is_all ? status : RowStatus::kIncomplete;
  };

  for (;; ++at) {
    if (delimiter_ != ' ' && at != end && *at != '"') at = take_plain_cells(at, end);
    const char* const start = skip_spaces(at, end);
    if (delimiter_ == ' ' && count_ > 0 && (start == end || is_line_end(*start))) {
      return finish(start, RowStatus::kWhole);
    }
    if (count_ == kMostFields) return RowStatus::kTooManyFields;
    if (start != end && *start == '"') [[unlikely]] {
      const char* const closed = take_quoted(start, end);
      if (closed == nullptr) return RowStatus::kUnclosedQuote;
      at = delimiter_ == ' ' ? closed : skip_spaces(closed, end);
      if (!is_all && end - at < std::ssize(kNoBreakSpace)) return RowStatus::kIncomplete;
      if (at != end && !ends_field(*at)) return finish(start, RowStatus::kTextAfterQuote);
      inner_lines_ += count_line_ends(cells().back());
    } else {
      at = find_field_end(start, end);
      add(without_formula(trim_end({start, at})));
    }
    if (at == end || is_line_end(*at)) return finish(at, RowStatus::kWhole);
  }
}

bool RowSplitter::is_blank() const {
  return std::ranges::all_of(cells(), &std::string_view::empty) && !(has_quotes_ && count_ == 1);
}

size_t line_size(std::string_view text, bool is_all) {
  const size_t at = std::ranges::find_if(text, is_line_end) - text.begin();
  if (at < text.size() && text[at] == '\n') return at + 1;
  if (at + 1 < text.size()) return at + (text[at + 1] == '\n' ? 2 : 1);
  return is_all ? text.size() : 0;
}

int64_t count_line_ends(std::string_view text) {
  int64_t count = 0;
  char previous = 0;
  for (const char byte : text) {
    count += byte == '\r' || (byte == '\n' && previous != '\r') ? 1 : 0;
    previous = byte;
  }
  return count;
}

}  // namespace reckon
