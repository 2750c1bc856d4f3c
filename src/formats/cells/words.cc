#include "formats/cells/words.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/letters.h"

namespace reckon {
namespace {

struct CodeRange {
  char32_t first;
  char32_t last;
};

// These are ranges, and not Unicode's categories, so that a new version of Unicode changes no model's words.
// clang-format off
constexpr CodeRange kWordGaps[] = {
    {0x00, 0x1F}, {0x21, 0x2F}, {0x3A, 0x40}, {0x5B, 0x60}, {0x7B, 0xBF}, {0xD7, 0xD7}, {0xF7, 0xF7},  // ASCII and Latin-1
    {0x060C, 0x060C}, {0x061B, 0x061F}, {0x06D4, 0x06D4}, {0x0964, 0x0965},              // Arabic and Indian stops
    {0x2000, 0x25FF}, {0x2E00, 0x2E7F}, {0x3000, 0x3004}, {0x3008, 0x303F}, {0x30FB, 0x30FB},
    {0xFE00, 0xFE6F}, {0xFEFF, 0xFF0F}, {0xFF1A, 0xFF20}, {0xFF3B, 0xFF40}, {0xFF5B, 0xFF65}};
constexpr CodeRange kLoneCharacters[] = {
    {0x0E00, 0x0EFF}, {0x1000, 0x109F}, {0x1780, 0x17FF},                    // Thai, Lao, Burmese and Khmer
    {0x2600, 0x27BF}, {0x2B00, 0x2BFF}, {0x1F000, 0x1FAFF},                  // Emoji
    {0x3040, 0x30FA}, {0x30FC, 0x30FF}, {0xFF66, 0xFF9F},                    // Kana
    {0x3400, 0x9FFF}, {0xF900, 0xFAFF}, {0x20000, 0x3FFFF}};                 // Han
// clang-format on

bool is_among(char32_t code, std::span<const CodeRange> ranges) {
  return std::ranges::any_of(ranges, [&](CodeRange range) { return code >= range.first && code <= range.last; });
}

std::string class_pattern(std::span<const CodeRange> ranges) {
  std::string pattern = "[";
  for (const auto [first, last] : ranges) {
    pattern += fmt::format(R"(\x{{{:X}}}-\x{{{:X}}})", static_cast<uint32_t>(first), static_cast<uint32_t>(last));
  }
  return pattern + "]";
}

}  // namespace

std::span<const std::string_view> Tokenizer::words(std::string_view text) {
  lower_letters(text, lowered_);
  for (const auto& [variant, letter] : kLetterVariants) {
    for (size_t at = 0; (at = lowered_.find(variant, at)) != std::string::npos;) {
      lowered_.replace(at, variant.size(), letter);
    }
  }

  words_.clear();
  const char* start = lowered_.data();
  const auto cut = [&](const char* end, const char* next) {
    if (start != end) words_.emplace_back(start, end);
    start = next;
  };
  for (std::string_view rest = lowered_; !rest.empty();) {
    const char* const at = rest.data();
    const char32_t code = take_character(rest);
    if (code >= 'a' && code <= 'z') continue;
    if (code == ' ' || is_among(code, kWordGaps)) {
      cut(at, rest.data());
    } else if (is_among(code, kLoneCharacters)) {
      cut(at, at);
      cut(rest.data(), rest.data());
    }
  }
  cut(lowered_.data() + lowered_.size(), nullptr);
  return words_;
}

std::string Tokenizer::gap_pattern() { return class_pattern(kWordGaps); }

std::string Tokenizer::loner_pattern() { return class_pattern(kLoneCharacters); }

}  // namespace reckon
