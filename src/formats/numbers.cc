#include "formats/numbers.h"

#include <fast_float/fast_float.h>

#include <charconv>

namespace reckon {
namespace {

std::string_view without_plus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

template <class Real>
std::optional<Real> parse_real(std::string_view text, char decimal_mark = '.') {
  text = without_plus(text);
  const char *begin = text.data(), *end = begin + text.size();
  Real number = 0;
  // Out of range is no failure: fast_float has then set infinity or zero.
  const auto [stop, error] = fast_float::from_chars_advanced(
      begin, end, number, fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
  return stop == end && error != std::errc::invalid_argument ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<float> parse_float(std::string_view text) { return parse_real<float>(text); }

std::optional<double> parse_double(std::string_view text) { return parse_real<double>(text); }

std::optional<double> parse_decimal(std::string_view text, char decimal_mark) {
  return parse_real<double>(text, decimal_mark);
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
