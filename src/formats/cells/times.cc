#include "formats/cells/times.h"

#include <utility>

#include "formats/numbers.h"

namespace reckon {
namespace {

// With their hours east of UTC. The American ones are those of e-mail's dates.
constexpr std::pair<std::string_view, int> kZoneNames[] = {
    {"z", 0},    {"utc", 0},  {"gmt", 0},  {"cet", 1},  {"cest", 2}, {"est", -5}, {"edt", -4},
    {"cst", -6}, {"cdt", -5}, {"mst", -7}, {"mdt", -6}, {"pst", -8}, {"pdt", -7}};

std::optional<int> take_two_digits(CellScanner& in) {
  const std::string_view digits = in.rest().substr(0, 2);
  if (digits.size() < 2 || !is_ascii_digit(digits[0]) || !is_ascii_digit(digits[1])) return std::nullopt;
  in.take(digits);
  return value_of_digits(digits);
}

// 8, 08, and the first two of 0830.
std::optional<int> take_hours(CellScanner& in) {
  if (const std::optional<int> hours = take_two_digits(in)) return hours;
  return in.sees_digit() ? std::optional(value_of_digits(in.take_digits())) : std::nullopt;
}

std::optional<int> take_sixtieths(CellScanner& in, char gap = ':') {
  CellScanner on = in;
  on.take(gap);
  const std::optional<int> count = take_two_digits(on);
  if (count) in = on;
  return count;
}

double take_seconds(CellScanner& in, char gap) {
  const std::optional<int> whole = take_sixtieths(in, gap);
  CellScanner on = in;
  if (!whole || !(on.take('.') || on.take(',')) || !on.sees_digit()) return whole.value_or(0);
  const char* const mark = in.rest().data();
  const size_t digits = on.take_digits().size();
  in = on;
  return parse_or_nan({mark - 2, digits + 3}, *mark);
}

// The hours that it adds to those of a twelve-hour clock.
std::optional<int> take_half_of_day(CellScanner& in) {
  CellScanner on = in;
  on.take_spaces();
  const bool is_late = on.take("pm") || on.take("p.m.");
  if (!is_late && !on.take("am") && !on.take("a.m.")) return std::nullopt;
  in = on;
  return is_late ? 12 : 0;
}

// In minutes east of UTC.
int take_zone(CellScanner& in) {
  CellScanner on = in;
  on.take_spaces();
  const auto* const named = std::ranges::find_if(kZoneNames, [&](const auto& zone) { return on.take(zone.first); });
  const int east = named == std::end(kZoneNames) ? 0 : named->second * 60;
  if (named != std::end(kZoneNames)) in = on;

  const int sign = on.take('+') ? 1 : on.take('-') ? -1 : 0;
  const int hours = take_hours(on).value_or(24), minutes = take_sixtieths(on).value_or(0);
  if (sign == 0 || hours > 23 || minutes > 59) return east;
  in = on;
  on.take_spaces();
  if (on.take("utc")) in = on;
  return sign * (hours * 60 + minutes);
}

}  // namespace

std::optional<TimeOfDay> take_time(CellScanner& in) {
  const bool is_iso = in.take("t");
  if (!is_iso && !in.take(':') && !in.take(", ") && !in.take(" at ") && !in.take_spaces()) return std::nullopt;
  std::optional<int> hours = take_hours(in);
  if (!hours || (in.sees_digit() && !is_iso)) return std::nullopt;
  const char gap = !is_iso && in.rest().starts_with('.') ? '.' : ':';  // Oracle and Finns write 08.30.00.
  const std::optional<int> minutes = take_sixtieths(in, gap);
  const double seconds = minutes ? take_seconds(in, gap) : 0;
  if (const std::optional<int> half = take_half_of_day(in)) {
    if (*hours > 12) return std::nullopt;
    hours = *hours % 12 + *half;
  } else if (!minutes && !is_iso) {
    return std::nullopt;
  }
  const int all_minutes = *hours * 60 + minutes.value_or(0);
  if (minutes > 59 || seconds >= 61 || all_minutes > 24 * 60) return std::nullopt;
  return TimeOfDay{all_minutes - take_zone(in), seconds};
}

}  // namespace reckon
