#include "formats/cells/spellings.h"

#include <bit>
#include <cmath>
#include <utility>

#include "base/messages.h"
#include "formats/cells/written_numbers.h"
#include "formats/numbers.h"

namespace reckon {
namespace {

constexpr size_t kYearFirst = static_cast<size_t>(DateOrder::kYearFirst);
constexpr std::array<std::string_view, 3> kOrderNames = {"day_first", "month_first", "year_first"};
constexpr std::string_view kMendOrList = "Mend the value, or list it in na_values if it means \"missing\".";

// From here on a spreadsheet writes a whole number with an exponent, and drops digits.
constexpr double kFirstRoundedInteger = 1e11;

Testimony hear_number(std::string_view cell) {
  const std::optional<std::string> point = plain_number(cell, kDecimalPoint), comma = plain_number(cell, kDecimalComma);
  return {Answers().set(kDecimalPoint, point.has_value()).set(kDecimalComma, comma.has_value()),
          point && point == comma};
}

// Few write the year first as in 24/01/31, and if that counted, no column of 31/01/24 would ever be settled.
Testimony hear_date(const WrittenDate& date, std::optional<DateOrder> preferred) {
  Testimony testimony;
  for (size_t i = 0; i < date.days.size(); ++i) testimony.allowed[i] = date.days[i].has_value();
  testimony.is_neutral = date.separator == 0 && testimony.allowed.any();
  if (date.separator != '-' && preferred != DateOrder::kYearFirst && testimony.allowed.count() > 1) {
    testimony.allowed.reset(kYearFirst);
  }
  return testimony;
}

// What can be told without reading the file again.
std::optional<size_t> answer_at_hand(Answers leaders, std::optional<size_t> preferred, Answers allowed) {
  if (const std::optional<size_t> answer = sole_answer(leaders)) return answer;
  return preferred && leaders[*preferred] ? preferred : sole_answer(leaders & allowed);
}

size_t first_answer(Answers answers) { return std::countr_zero(answers.to_ulong()); }

}  // namespace

Spellings::Spellings(const TableReader& table, const Options& options)
    : table_(table),
      options_(options),
      columns_(table.names().size()),
      marks_(table, hear_number),
      orders_(table,
              [order = options.date_order](std::string_view cell) { return hear_date(parse_date(cell), order); }) {
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (table.is_typed(i)) columns_[i].mark = '.';
  }
}

void Spellings::expect_lists(size_t column, char separator) {
  marks_.expect_lists(column, separator);
  orders_.expect_lists(column, separator);
}

std::string Spellings::place(size_t column, std::string_view cell) const {
  return fmt::format("{}:{}: in field {}, {}", table_.path(), table_.line(), quote(table_.names()[column]),
                     quote(cell));
}

void Spellings::settle_mark(size_t column, std::string_view cell, Answers allowed) {
  const Evidence::Votes& first_rows = marks_.in_first_rows(column);
  std::optional<size_t> answer;
  if (options_.decimal) answer = options_.decimal == '.' ? kDecimalPoint : kDecimalComma;
  answer = answer_at_hand(first_rows.leaders(), answer, allowed);

  const char delimiter = table_.delimiter().value_or(',');
  const bool has_point = cell.find('.') != std::string_view::npos;
  const bool is_ordinary = has_point && (delimiter == ',' || delimiter == ' ');
  if (!answer && !is_ordinary) answer = sole_answer(marks_.in_whole_file(column).leaders());
  if (!answer) answer = marks_.in_other_columns(column);
  if (answer || is_ordinary) {
    columns_[column].mark = answer == kDecimalComma ? ',' : '.';
    return;
  }

  // Thousands go with smaller numbers that have no mark, and a fixed number of decimals does not.
  const bool points_are_likely = delimiter == ',' || (has_point && delimiter != ';' && first_rows.neutral == 0);
  const std::string point = *plain_number(cell, kDecimalPoint), comma = *plain_number(cell, kDecimalComma);
  if (!points_are_likely) {
    has_doubts_ = true;
    columns_[column].doubt = fmt::format(
        "{} is ambiguous: it is {} with a decimal point and {} with a decimal comma, and no other number shows which "
        "the file has. Set data.decimal to \".\" or \",\".",
        place(column, cell), point, comma);
    return;
  }
  columns_[column].mark = '.';
  if (std::exchange(options_.notices, false)) {
    notice("{} is read as {}. If the file has decimal commas, set data.decimal to \",\".", place(column, cell), point);
  }
}

std::optional<std::string> Spellings::plain(size_t column, std::string_view cell) {
  const Column& state = columns_[column];
  if (state.mark == 0) {
    const auto [allowed, is_neutral] = hear_number(cell);
    if (allowed.none()) return std::nullopt;
    if (!is_neutral && state.doubt.empty()) settle_mark(column, cell, allowed);
    if (state.mark == 0) return plain_number(cell, static_cast<DecimalMark>(first_answer(allowed)));
  }
  return plain_number(cell, state.mark == '.' ? kDecimalPoint : kDecimalComma);
}

std::optional<double> Spellings::number(size_t column, std::string_view cell) {
  if (const double number = bare_number(column, cell); !std::isnan(number)) return number;
  const std::optional<std::string> text = plain(column, cell);
  return text ? parse_double(*text) : std::nullopt;
}

std::optional<int64_t> Spellings::integer(size_t column, std::string_view cell) {
  if (columns_[column].mark == '.' || cell.find('.') == std::string_view::npos) {
    if (const std::optional<int64_t> number = parse_integer(cell)) return number;
  }
  const std::optional<std::string> text = plain(column, cell);
  if (!text) return std::nullopt;
  if (text->find('e') == std::string::npos) return parse_integer(*text);
  const double number = *parse_double(*text);
  if (number != std::trunc(number) || std::abs(number) >= kFirstRoundedInteger) return std::nullopt;
  return static_cast<int64_t>(number);
}

void Spellings::settle_order(size_t column, std::string_view cell, const WrittenDate& date, Answers allowed) {
  std::optional<size_t>& order = columns_[column].order;
  if (options_.date_order) order = static_cast<size_t>(*options_.date_order);
  order = answer_at_hand(orders_.in_first_rows(column).leaders(), order, allowed);
  if (order) return;
  order = sole_answer(orders_.in_whole_file(column).leaders());
  if (!order) order = orders_.in_other_columns(column);
  if (!order && date.separator == '.') order = static_cast<size_t>(DateOrder::kDayFirst);
  if (order) return;

  std::string choices;
  for (size_t i = 0; i < allowed.size(); ++i) {
    if (!allowed[i]) continue;
    choices +=
        fmt::format("{}{} for {}", choices.empty() ? "" : ", or to ", kOrderNames[i], format_date(*date.days[i]));
  }
  has_doubts_ = true;
  columns_[column].doubt =
      fmt::format("{} is ambiguous, and no other date shows the order of its numbers. Set data.date_order to {}.",
                  place(column, cell), choices);
}

std::optional<double> Spellings::date(size_t column, std::string_view cell) {
  const Column& state = columns_[column];
  const WrittenDate date = parse_date(cell);
  if (date.separator == 0) return date.days[0];
  if (state.order) return date.days[*state.order];
  const Answers allowed = hear_date(date, options_.date_order).allowed;
  if (allowed.none()) return std::nullopt;

  const std::optional<double> guess = date.days[first_answer(allowed)];
  const bool is_symmetric = allowed[0] && allowed[1] && !allowed[kYearFirst] && date.days[0] == date.days[1];
  if (!is_symmetric && state.doubt.empty()) settle_order(column, cell, date, allowed);
  return state.order ? date.days[*state.order] : guess;
}

std::string Spellings::number_fault(size_t column, std::string_view cell) const {
  const Answers allowed = hear_number(cell).allowed;
  const bool has_commas = columns_[column].mark == ',';
  if (allowed.none() && !parse_double(cell)) return fmt::format("is not a number. {}", kMendOrList);
  if (allowed.none() || allowed[has_commas ? kDecimalComma : kDecimalPoint]) {
    return "is not a whole number that fits its type. Mend the value, or read the field as a float.";
  }
  return fmt::format("is written for a decimal {}, but the field is read with a decimal {}. Spell its numbers alike{}.",
                     has_commas ? "point" : "comma", has_commas ? "comma" : "point",
                     options_.decimal ? ", and check data.decimal" : "");
}

std::string Spellings::date_fault(size_t column, std::string_view cell) const {
  if (const auto order = columns_[column].order; order && hear_date(parse_date(cell), std::nullopt).allowed.any()) {
    return fmt::format("is not a date in the order {}, which the field is read in. Spell its dates alike{}.",
                       kOrderNames[*order], options_.date_order ? ", and check data.date_order" : "");
  }
  if (parse_double(cell)) {
    return "is a number, not a date. If it is a serial number or a timestamp, save the field as dates, such as "
           "2024-01-31.";
  }
  return fmt::format("is not a date, such as 2024-01-31 or 2024-01-31 08:30. {}", kMendOrList);
}

std::optional<std::string> Spellings::doubt(size_t column) const {
  return columns_[column].doubt.empty() ? std::nullopt : std::optional(columns_[column].doubt);
}

}  // namespace reckon
