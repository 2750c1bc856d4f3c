// Small steps through the text of a cell.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

namespace reckon {

constexpr bool is_ascii_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr char ascii_lower(char byte) { return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte + 32) : byte; }

/// At most nine of them.
constexpr int value_of_digits(std::string_view digits) {
  int value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return value;
}

/// `word` is in lower case.
constexpr bool equals_in_any_case(std::string_view text, std::string_view word) {
  return std::ranges::equal(text, word, {}, ascii_lower);
}

/// Plain, no-break, narrow no-break, thin and figure spaces.
inline constexpr std::string_view kCellSpaces[] = {" ", "\u00A0", "\u202F", "\u2009", "\u2007"};

/// Each `take` passes what it names, if that comes next.
class CellScanner {
 public:
  explicit CellScanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool is_done() const { return rest_.empty(); }
  [[nodiscard]] bool sees_digit() const { return !rest_.empty() && is_ascii_digit(rest_.front()); }

  bool take(char byte) { return rest_.starts_with(byte) && pass(1); }
  /// In any case. `word` is in lower case.
  bool take(std::string_view word) {
    return equals_in_any_case(rest_.substr(0, word.size()), word) && pass(word.size());
  }
  bool take_any(std::span<const std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return take(word); });
  }
  bool take_spaces() {
    const size_t before = rest_.size();
    while (!rest_.empty() && static_cast<signed char>(rest_.front()) <= ' ' && take_any(kCellSpaces)) continue;
    return rest_.size() < before;
  }
  template <class Predicate>
  std::string_view take_while(Predicate belongs) {
    const std::string_view run(rest_.begin(), std::ranges::find_if_not(rest_, belongs));
    pass(run.size());
    return run;
  }
  std::string_view take_digits() {
    return take_while([](char byte) { return is_ascii_digit(byte); });
  }

 private:
  bool pass(size_t bytes) {
    rest_.remove_prefix(bytes);
    return true;
  }

  std::string_view rest_;
};

}  // namespace reckon
