// How CsvDecoder reads a single value: a cell, or an item of a list.

#include <algorithm>
#include <charconv>
#include <cmath>

#include "data/csv_decoder.h"
#include "formats/cells/booleans.h"
#include "formats/cells/dates.h"
#include "formats/cells/written_numbers.h"
#include "formats/numbers.h"

namespace reckon {
namespace {

constexpr std::string_view kNotFinite =
    "is not finite, and would make the loss NaN. Mend the value, or list it in na_values if it means \"missing\".";
constexpr std::string_view kNotBoolean =
    "is not a boolean, such as true, no or 1. Mend the value, or map it with data.replace.";

// The entry of data.types that would read a cell which is no number, or nothing.
std::string_view type_of_spelling(std::string_view cell) {
  if (plain_number(cell, kDecimalPoint) || plain_number(cell, kDecimalComma)) return "";
  if (parse_boolean(cell)) return "boolean";
  return std::ranges::any_of(parse_date(cell).days, [](std::optional<double> day) { return day.has_value(); }) ? "date"
                                                                                                               : "";
}

}  // namespace

// What is not spelled as the field's values usually are.
std::optional<double> CsvDecoder::unusual_number(const Feature& feature, Text text) const {
  if (missing_.contains_among_numbers(text.view)) return std::nullopt;
  if (feature.type == CellType::kDate) refuse(feature, text.view, spellings_.date_fault(feature.cell, text.view));
  if (feature.type == CellType::kBoolean) refuse(feature, text.view, kNotBoolean);
  if (const std::optional<bool> truth = parse_true_or_false(text.view)) return *truth;
  if (feature.field->check) check(feature, text.view, text.view);
  if (is_floating(feature.field->dtype) && !std::isfinite(parse_double(text.view).value_or(0))) {
    refuse(feature, text.view, kNotFinite);
  }
  if (const std::string_view type = type_of_spelling(text.view); !type.empty()) {
    refuse(
        feature, text.view,
        fmt::format("is not a number. If the field holds {0}s, set data.types: {{{1}: {0}}}. Otherwise mend the value.",
                    type, quote(table_.names()[feature.cell])));
  }
  refuse(feature, text.view, spellings_.number_fault(feature.cell, text.view));
}

inline std::optional<double> CsvDecoder::number(const Feature& feature, Text text) {
  if (missing_.contains(text.view)) return std::nullopt;
  std::optional<double> value;
  if (!feature.type) {
    value = text.is_replaced ? parse_double(text.view) : spellings_.number(feature.cell, text.view);
  } else if (feature.type == CellType::kDate) {
    value = spellings_.date(feature.cell, text.view);
  } else {
    value = parse_boolean(text.view);
  }
  return value && std::isfinite(*value) ? value : unusual_number(feature, text);
}

inline std::optional<double> CsvDecoder::shared_number(const Feature& feature, Text text) {
  if (feature.field->separator) return number(feature, text);
  Parsed& parsed = parsed_[feature.cell];
  if (parsed.row != row_) parsed = {row_, number(feature, text).value_or(NAN)};
  return std::isnan(parsed.number) ? std::nullopt : std::optional(parsed.number);
}

// A double cannot hold every id.
inline std::optional<int64_t> CsvDecoder::integer(const Feature& feature, Text text) {
  if (missing_.contains(text.view)) return std::nullopt;
  if (!feature.type) {
    const auto whole = text.is_replaced ? parse_integer(text.view) : spellings_.integer(feature.cell, text.view);
    if (whole) return whole;
  }
  const std::optional<double> value = feature.type ? shared_number(feature, text) : unusual_number(feature, text);
  return value ? std::optional(static_cast<int64_t>(std::floor(*value))) : std::nullopt;
}

void CsvDecoder::check(const Feature& feature, std::string_view text, std::optional<std::string_view> value) const {
  if (!value && feature.field->required) {
    refuse(feature, text, "counts as missing, but the field needs a value. Fill it in.");
  }
  if (!value || !feature.field->check) return;
  if (const std::optional<std::string> complaint = feature.field->check(*value)) refuse(feature, text, *complaint);
}

template <class T>
inline void CsvDecoder::pack_number(const Feature& feature, Text text, Packer& out) {
  const auto value = [&] {
    if constexpr (std::integral<T>) {
      return integer(feature, text);
    } else {
      return shared_number(feature, text);
    }
  }();
  if (!value) {
    if (feature.field->required) check(feature, text.view, std::nullopt);
    return out.number(static_cast<T>(feature.field->default_value));
  }
  if (feature.field->check) {
    const bool is_plain = parse_or_nan(text.view, '.') == *value;
    check(feature, text.view, is_plain ? text.view : std::string_view(respelled_ = fmt::to_string(*value)));
  }
  if constexpr (std::integral<T>) {
    if (!std::in_range<T>(*value)) refuse(feature, text.view, spellings_.number_fault(feature.cell, text.view));
  } else {
    if (!std::isfinite(static_cast<T>(*value))) refuse(feature, text.view, kNotFinite);
  }
  out.number(static_cast<T>(*value));
}

inline void CsvDecoder::pack_string(const Feature& feature, Text text, Packer& out) {
  const CsvField& field = *feature.field;
  std::optional<std::string_view> value;
  if (!feature.type) {
    if (field.verbatim || !missing_.contains(text.view)) value = text.view;
    if (value && field.shortens_numbers) {
      const std::optional<double> number =
          text.is_replaced ? parse_double(*value) : spellings_.number(feature.cell, *value);
      if (number) value = respelled_ = fmt::to_string(*number);
    }
  } else if (const std::optional<double> number = shared_number(feature, text)) {
    value = feature.type == CellType::kDate ? respelled_ = format_date(*number) : field.boolean_terms[*number > 0];
  }
  if (field.check || field.required) check(feature, text.view, value);
  out.string(value.value_or(""));
}

void CsvDecoder::pack_value(const Feature& feature, Text text, Packer& out) {
  switch (feature.field->dtype) {
    case DType::kFloat32:
      return pack_number<float>(feature, text, out);
    case DType::kFloat64:
      return pack_number<double>(feature, text, out);
    case DType::kInt32:
      return pack_number<int32_t>(feature, text, out);
    case DType::kInt64:
      return pack_number<int64_t>(feature, text, out);
    default:
      return pack_string(feature, text, out);
  }
}

template <class T>
inline bool CsvDecoder::pack_bare_real(const Feature& feature, std::string_view text, Packer& out) {
  Parsed& parsed = parsed_[feature.cell];
  if (parsed.row != row_) {
    const bool is_absent = missing_.contains(text);
    const double number = is_absent || feature.type ? NAN : spellings_.bare_number(feature.cell, text);
    if (!is_absent && !std::isfinite(number)) return false;
    parsed = {row_, number};
  }
  if (std::isinf(static_cast<T>(parsed.number))) return false;
  out.number(static_cast<T>(std::isnan(parsed.number) ? feature.field->default_value : parsed.number));
  return true;
}

// Does what pack_feature would for nearly all cells, in a fraction of its time, and leaves the others to it.
inline bool CsvDecoder::pack_bare(const Feature& feature, Packer& out) {
  if (table_.items(feature.cell).size() > 1) return false;
  const std::string_view text = cells_[feature.cell];
  switch (feature.plain_dtype) {
    case DType::kString:
      out.string(text.substr(0, missing_.contains(text) ? 0 : text.size()));
      return true;
    case DType::kFloat32:
      return pack_bare_real<float>(feature, text, out);
    case DType::kFloat64:
      return pack_bare_real<double>(feature, text, out);
    case DType::kInt64: {
      auto number = static_cast<int64_t>(feature.field->default_value);
      if (!missing_.contains(text)) {
        const char *begin = text.data(), *end = begin + text.size();
        if (std::from_chars(begin, end, number) != std::from_chars_result{end, std::errc()}) return false;
      }
      out.number(number);
      return true;
    }
    default:
      return false;
  }
}

[[gnu::flatten]] void CsvDecoder::pack_features(Packer& out) {
  for (const Feature& feature : features_) {
    if (!pack_bare(feature, out)) pack_feature(feature, out);
  }
}

}  // namespace reckon
