#include "job/cell_values.h"

#include <fmt/ranges.h>

#include "base/messages.h"
#include "formats/cells/booleans.h"
#include "formats/cells/dates.h"
#include "formats/cells/words.h"
#include "ops/ids.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/strings.h"

namespace reckon::job {
namespace {

constexpr std::string_view kPlainNumber = R"((?i)\s*[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?|nan)\s*)";

// Its groups are the year, month, day, hour, minute and second, and the zone's sign, hours and minutes.
constexpr std::string_view kIsoDate = R"((\d{4})-(0[1-9]|1[0-2])(?:-(0[1-9]|[12]\d|3[01]))"
                                      R"((?:[T ]([01]\d|2[0-3]):([0-5]\d)(?::((?:[0-5]\d|60)(?:\.\d+)?))?)"
                                      R"( ?(?:Z|UTC|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)?)?)?)";
constexpr int64_t kIsoDateNumbers = 8;

// Years are counted from 1 March, which puts the leap day last and makes each five months 153 days long.
constexpr int64_t kDaysBefore1970 = 719'468;

// Zeros, unless some text that is not missing is not `valid`. They must go into the result, or the check is not run.
Tensor expect_valid(const Tensor& text, const Tensor& valid, const std::string& field, const std::string& complaint) {
  return lookup_ids(where(valid, "", text), std::make_shared<Vocabulary>(std::vector<std::string>{""}, field),
                    {.error = complaint, .subject = fmt::format("In the field {},", quote(field))});
}

// `months` counts from March of the year 0.
Tensor first_day_of(const Tensor& months) {
  const Tensor year = floor_div(months, 12);
  const Tensor leap_days = floor_div(year, 4) - floor_div(year, 100) + floor_div(year, 400);
  return year * 365 + leap_days + floor_div(floor_mod(months, 12) * 153 + 2, 5) - kDaysBefore1970;
}

Tensor padded(const Tensor& numbers, int width = 2) { return as_string(numbers, {.width = width, .fill = "0"}); }

}  // namespace

Tensor is_any_of(const Tensor& text, std::span<const std::string_view> words) {
  return regex_full_match(text, fmt::format(R"((?i)\Q{}\E)", fmt::join(words, R"(\E|\Q)")));
}

Tensor read_numbers(const Tensor& text, DType dtype, const std::string& field) {
  Tensor digits = regex_replace(regex_replace(text, "(?i)^(false)?$", "0"), "(?i)^true$", "1");
  const Tensor zeros = expect_valid(text, regex_full_match(digits, kPlainNumber), field,
                                    "is not a number. Send it with a decimal point and no separators, as in -1234.5.");
  digits = where(equal(zeros, 0), digits, "");
  return string_to_number(digits, is_floating(dtype) ? dtype : DType::kInt64);
}

Tensor read_booleans(const Tensor& text, const std::string& field) {
  std::vector<std::string_view> noes, yeses;
  for (const auto& [no, yes] : kBooleanWords) {
    noes.push_back(no);
    yeses.push_back(yes);
  }
  const Tensor is_true = is_any_of(text, yeses);
  return cast(is_true, DType::kInt64) +
         expect_valid(text, logical_or(is_true, is_any_of(text, noes)), field, "is not a boolean, such as true or no.");
}

Tensor read_dates(const Tensor& text, const std::string& field) {
  const Tensor is_iso = regex_full_match(text, kIsoDate);
  const Tensor spaced = regex_replace(where(is_iso, text, "1970-01"), fmt::format("^{}$", kIsoDate),
                                      R"(\1 \2 0\3 0\4 0\5 0\6 \70\8 \70\9)");
  const Tensor numbers = reshape(string_to_number(string_split(spaced).values, DType::kFloat64), {-1, kIsoDateNumbers});
  const auto number = [&](int64_t i) { return strided_slice(numbers, {Range{}, i}); };

  const Tensor months = number(0) * 12 + number(1) - 3;
  const Tensor days = first_day_of(months) + maximum(number(2), 1) - 1;
  const Tensor minutes = (number(3) - number(6)) * 60 + number(4) - number(7);
  const Tensor zeros = expect_valid(text, logical_and(is_iso, less(days, first_day_of(months + 1))), field,
                                    "is not a date in ISO's form. Send it as 2024-01-31 or 2024-01-31T08:30:00+01:00.");
  return (days * kSecondsInDay + minutes * 60 + cast(zeros, DType::kFloat64)) + number(5);
}

Tensor write_dates(const Tensor& seconds) {
  const auto day_length = static_cast<int64_t>(kSecondsInDay);
  const Tensor moment = cast(floor(seconds / kSecondsInDay * kSecondsInDay + 0.5), DType::kInt64);
  const Tensor days = floor_div(moment, day_length), time = floor_mod(moment, day_length);
  // 400 years have 4,800 months and 146,097 days, and no month starts half a month from where that would put it.
  const Tensor late = floor_div((days + kDaysBefore1970 + 15) * 4'800, 146'097);
  const Tensor months = where(less(days, first_day_of(late)), late - 1, late);

  const Tensor date = string_join({padded(floor_div(months + 2, 12), 4), padded(floor_mod(months + 2, 12) + 1),
                                   padded(days - first_day_of(months) + 1)},
                                  "-");
  const Tensor clock = string_join(
      {padded(floor_div(time, 3600)), padded(floor_mod(floor_div(time, 60), 60)), padded(floor_mod(time, 60))}, ":");
  return where(equal(time, 0), date, string_join({date, clock}, "T"));
}

RaggedTensor read_words(const Tensor& text) {
  Tensor spaced = lower(text, StringUnit::kUtf8Char);
  for (const auto& [variant, letter] : kLetterVariants) spaced = regex_replace(spaced, variant, letter);
  spaced = regex_replace(spaced, Tokenizer::gap_pattern(), " ");
  return string_split(regex_replace(spaced, Tokenizer::loner_pattern(), R"( \0 )"));
}

}  // namespace reckon::job
