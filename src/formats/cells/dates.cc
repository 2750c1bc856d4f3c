#include "formats/cells/dates.h"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "formats/cells/scanner.h"
#include "formats/cells/times.h"

namespace reckon {
namespace {

// In English, German, French, Spanish, Italian, Portuguese and Dutch. The first three letters or more will do.
constexpr std::string_view kMonthNames[] = {" january januar janvier enero gennaio janeiro januari jänner",
                                            " february februar février febrero febbraio fevereiro februari",
                                            " march märz mrz mars marzo março maart mrt",
                                            " april avril abril aprile",
                                            " may mai mayo maggio maio mei",
                                            " june juni juin junio giugno junho",
                                            " july juli juillet julio luglio julho",
                                            " august août agosto augustus",
                                            " september septembre septiembre settembre setembro",
                                            " october oktober octobre octubre ottobre outubro",
                                            " november novembre noviembre novembro",
                                            " december dezember décembre diciembre dicembre dezembro"};
constexpr std::string_view kWeekdayNames = " monday tuesday wednesday thursday friday saturday sunday";
constexpr std::string_view kOrdinalEndings[] = {"st", "nd", "rd", "th", "日"};
constexpr std::string_view kDateGaps[] = {"-", "/", ".", ",", "年", "月"};

// A number, or a month's name, which has no digits.
struct DatePart {
  int value = 0;
  size_t digits = 0;
};

// With a space in front, to be found among the names.
std::string take_date_word(CellScanner& in) {
  std::string word = " ";
  const auto is_letter = [](char byte) { return (byte & 0x80) != 0 || (ascii_lower(byte) >= 'a' && byte <= 'z'); };
  for (const char byte : in.take_while(is_letter)) word += ascii_lower(byte);
  return word;
}

bool starts_a_name(const std::string& word, std::string_view names) {
  return word.size() > 3 && names.find(word) != std::string_view::npos;
}

void skip_weekday(CellScanner& in) {
  CellScanner on = in;
  if (in.sees_digit() || !starts_a_name(take_date_word(on), kWeekdayNames)) return;
  on.take_any(kDateGaps);
  on.take_spaces();
  in = on;
}

std::optional<DatePart> take_date_part(CellScanner& in) {
  if (const std::string_view digits = in.take_digits(); !digits.empty()) {
    if (digits.size() > 8 || (digits.size() <= 2 && in.rest().starts_with(':'))) return std::nullopt;
    in.take_any(kOrdinalEndings);
    return DatePart{value_of_digits(digits), digits.size()};
  }
  const std::string word = take_date_word(in);
  for (int month = 1; month <= 12; ++month) {
    if (starts_a_name(word, kMonthNames[month - 1])) return DatePart{month};
  }
  return std::nullopt;
}

std::optional<double> moment_of(DatePart year, DatePart month, DatePart day, const TimeOfDay& time) {
  if ((year.digits != 2 && year.digits != 4) || month.digits > 2 || day.digits == 0 || day.digits > 2) {
    return std::nullopt;
  }
  if (year.digits == 2) year.value += year.value < 50 ? 2000 : 1900;
  const auto date = std::chrono::year(year.value) / month.value / day.value;
  if (!date.ok() || year.value == 0) return std::nullopt;
  const auto days = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  return (days * kSecondsInDay + time.minutes * 60.0 + time.seconds) / kSecondsInDay;
}

WrittenDate in_every_order(std::optional<double> days) { return {{days, days, days}}; }

WrittenDate read_compact_date(DatePart all, const TimeOfDay& time) {
  const int year = all.value / 10'000;
  if (year < 1800 || year >= 2200) return {};
  return in_every_order(moment_of({year, 4}, {all.value / 100 % 100, 2}, {all.value % 100, 2}, time));
}

// 2024.01 is a number, and "Jan 24" a day. Jan-24 is how a spreadsheet shows a month.
WrittenDate read_month(DatePart a, DatePart b, char gap) {
  const auto [year, month] = a.digits == 4 ? std::pair(a, b) : std::pair(b, a);
  const bool is_likely = year.digits == 4 ? year.value >= 1500 && year.value < 3000 : month.digits == 0 && gap == '-';
  if (!is_likely || (month.digits > 0 && gap != '-' && gap != '/')) return {};
  return in_every_order(moment_of(year, month, {1, 1}, {}));
}

WrittenDate read_day(const std::array<DatePart, 3>& parts, const std::array<char, 3>& gaps, const TimeOfDay& time) {
  const auto [a, b, c] = parts;
  if (a.digits == 0) return in_every_order(moment_of(c, a, b, time));
  if (b.digits == 0) return in_every_order(a.digits == 4 ? moment_of(a, b, c, time) : moment_of(c, b, a, time));
  if (gaps[1] == ' ' || gaps[1] == ',' || (gaps[1] != gaps[2] && (gaps[1] & 0x80) == 0)) return {};
  if (a.digits == 4) return in_every_order(moment_of(a, b, c, time));
  return {{moment_of(c, b, a, time), moment_of(c, a, b, time), moment_of(a, b, c, time)}, gaps[1]};
}

}  // namespace

WrittenDate parse_date(std::string_view cell) {
  CellScanner in(cell);
  skip_weekday(in);
  std::array<DatePart, 3> parts;
  std::array<char, 3> gaps{};  // The first byte before each part.
  size_t count = 0;
  for (; count < 3 && !in.is_done() && parts[0].digits != 8; ++count) {
    CellScanner on = in;
    gaps[count] = in.rest().front();
    if (count > 0) {
      on.take_any(kDateGaps);
      on.take_spaces();
    }
    const std::optional<DatePart> part = take_date_part(on);
    if (!part) break;
    parts[count] = *part;
    in = on;
  }
  if (count == 0) return {};
  if (count == 2 && in.is_done()) return read_month(parts[0], parts[1], gaps[1]);

  const std::optional<TimeOfDay> time = in.is_done() ? TimeOfDay() : take_time(in);
  // As C prints it, the year comes after the time.
  if (count == 2 && parts[0].digits == 0 && in.take_spaces()) parts[count++] = take_date_part(in).value_or(DatePart());
  if (!time || !in.is_done()) return {};
  if (parts[0].digits == 8) return read_compact_date(parts[0], *time);
  return count == 3 ? read_day(parts, gaps, *time) : WrittenDate();
}

std::string format_date(double days) {
  const std::chrono::sys_seconds moment(
      std::chrono::seconds(static_cast<int64_t>(std::floor(days * kSecondsInDay + 0.5))));
  const std::chrono::sys_days midnight = std::chrono::floor<std::chrono::days>(moment);
  const std::chrono::year_month_day date(midnight);
  std::string text = fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                                 static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  const int64_t seconds = (moment - midnight).count();
  if (seconds > 0) text += fmt::format("T{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  return text;
}

}  // namespace reckon
