#include "formats/numbers.h"

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>

namespace reckon {
namespace {

std::string_view without_plus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

template <class Real>
std::optional<Real> parse_real(std::string_view text) {
  text = without_plus(text);
  const char *begin = text.data(), *end = begin + text.size();
  Real number = 0;
  // Out of range is no failure: fast_float has then set infinity or zero.
  const auto [stop, error] = fast_float::from_chars(begin, end, number);
  return stop == end && error != std::errc::invalid_argument ? std::optional(number) : std::nullopt;
}

[[gnu::flatten, gnu::noinline]] double parse_long_number(std::string_view text, char decimal_mark) {
  text = without_plus(text);
  const char *begin = text.data(), *end = begin + text.size();
  double number = NAN;
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  return fast_float::from_chars_advanced(begin, end, number, options).ptr == end ? number : NAN;
}

}  // namespace

std::optional<float> parse_float(std::string_view text) { return parse_real<float>(text); }

std::optional<double> parse_double(std::string_view text) { return parse_real<double>(text); }

// Fifteen digits and their power of ten are exact as doubles, so their quotient is rounded rightly. The loop has no
// branch on the sign or the mark, which no processor could predict.
double parse_or_nan(std::string_view text, char decimal_mark) {
  static constexpr double kPowers[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  static constexpr double kSigns[] = {1, -1};
  if (text.empty() || text.size() > std::size(kPowers)) return parse_long_number(text, decimal_mark);
  const size_t signs = text[0] == '-' ? 1 : 0;
  int64_t digits = 0;
  size_t others = 0, last_other = text.size() - 1;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto digit = static_cast<uint8_t>(text[i] - '0');
    const int64_t is_digit = -static_cast<int64_t>(digit < 10);
    digits += (digits * 9 + digit) & is_digit;
    others += 1 + is_digit;
    last_other ^= (last_other ^ i) & ~is_digit;
  }
  const size_t marks = text[last_other] == decimal_mark ? 1 : 0;
  if (others != signs + marks || others == text.size()) return parse_long_number(text, decimal_mark);
  return kSigns[signs] * static_cast<double>(digits) / kPowers[(text.size() - 1 - last_other) * marks];
}

std::optional<int64_t> parse_integer(std::string_view text) {
  text = without_plus(text);
  const char *begin = text.data(), *end = begin + text.size();
  int64_t number = 0;
  const auto [stop, error] = std::from_chars(begin, end, number);
  if (error != std::errc()) return std::nullopt;
  const std::string_view fraction(stop, end);
  const bool is_whole = fraction.empty() || (fraction[0] == '.' && fraction.find_last_not_of('0') == 0);
  return is_whole ? std::optional(number) : std::nullopt;
}

}  // namespace reckon
