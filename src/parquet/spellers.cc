#include "parquet/spellers.h"

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/util/float16.h>
#include <fmt/format.h>

#include <array>
#include <chrono>

namespace reckon {
namespace {

using ArrayPointer = std::shared_ptr<arrow::Array>;

constexpr int64_t kSecondsInDay = 86'400;

// `spell` takes the array as a `Typed` one, and the index of a value that is not null.
template <class Typed>
Speller spelled(const ArrayPointer& array, auto spell, bool is_typed = true) {
  const auto spell_or_miss = [typed = std::static_pointer_cast<Typed>(array), spell](int64_t i, StoredCell& cell) {
    if (typed->IsNull(i)) return cell.add("");
    cell.add(spell(*typed, i));
  };
  return {spell_or_miss, is_typed};
}

template <class Typed, class Number>
Speller numbers(const ArrayPointer& array) {
  return spelled<Typed>(array, [](const Typed& typed, int64_t i) { return static_cast<Number>(typed.Value(i)); });
}

template <class Typed>
Speller texts(const ArrayPointer& array) {
  return spelled<Typed>(array, [](const Typed& typed, int64_t i) { return typed.GetView(i); }, /*is_typed=*/false);
}

template <class Typed>
Speller decimals(const ArrayPointer& array) {
  return spelled<Typed>(array, [](const Typed& typed, int64_t i) { return typed.FormatValue(i); });
}

template <class Type>
int64_t ticks_per_second(const arrow::Array& array) {
  constexpr std::array<int64_t, 4> kTicks{1, 1'000, 1'000'000, 1'000'000'000};
  return kTicks[static_cast<const Type&>(*array.type()).unit()];
}

std::string iso_date(int64_t days) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  return fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
}

std::string iso_time(int64_t ticks, int64_t per_second) {
  const int64_t seconds = ticks / per_second;
  std::string text = fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (ticks % per_second == 0) return text;
  text += "." + std::to_string(per_second + ticks % per_second).substr(1);
  return text;
}

template <class Typed>
Speller times(const ArrayPointer& array) {
  const int64_t per_second = ticks_per_second<arrow::TimeType>(*array);
  return spelled<Typed>(array, [=](const Typed& typed, int64_t i) { return iso_time(typed.Value(i), per_second); });
}

// One that has a time zone is stored in UTC.
Speller timestamps(const ArrayPointer& array) {
  const int64_t per_second = ticks_per_second<arrow::TimestampType>(*array), per_day = per_second * kSecondsInDay;
  const char* zone = static_cast<const arrow::TimestampType&>(*array->type()).timezone().empty() ? "" : "Z";
  return spelled<arrow::TimestampArray>(array, [=](const arrow::TimestampArray& typed, int64_t i) {
    const int64_t days = typed.Value(i) / per_day, ticks = typed.Value(i) % per_day;
    return fmt::format("{} {}{}", iso_date(ticks < 0 ? days - 1 : days),
                       iso_time(ticks < 0 ? ticks + per_day : ticks, per_second), zone);
  });
}

Speller durations(const ArrayPointer& array) {
  const auto per_second = static_cast<double>(ticks_per_second<arrow::DurationType>(*array));
  return spelled<arrow::DurationArray>(
      array, [=](const auto& typed, int64_t i) { return static_cast<double>(typed.Value(i)) / per_second; });
}

Speller dictionary(const ArrayPointer& array) {
  const auto indexes = std::static_pointer_cast<arrow::DictionaryArray>(array);
  Speller speller = speller_for(indexes->dictionary());
  if (!speller.spell) return {};
  speller.spell = [indexes, term = std::move(speller.spell)](int64_t i, StoredCell& cell) {
    if (indexes->IsNull(i)) return cell.add("");
    term(indexes->GetValueIndex(i), cell);
  };
  return speller;
}

template <class Typed>
Speller lists(const ArrayPointer& array) {
  const auto typed = std::static_pointer_cast<Typed>(array);
  Speller speller = speller_for(typed->values());
  if (!speller.spell || speller.is_list) return {};
  speller.is_list = true;
  speller.spell = [typed, item = std::move(speller.spell)](int64_t i, StoredCell& cell) {
    if (typed->IsNull(i)) return;
    for (int64_t k = 0; k < typed->value_length(i); ++k) item(typed->value_offset(i) + k, cell);
  };
  return speller;
}

Speller extension(const ArrayPointer& array) {
  const auto& extended = static_cast<const arrow::ExtensionArray&>(*array);
  if (extended.extension_type()->extension_name() != "arrow.uuid") return speller_for(extended.storage());
  return spelled<arrow::FixedSizeBinaryArray>(extended.storage(), [](const auto& typed, int64_t i) {
    std::string text;
    for (const unsigned char byte : typed.GetView(i)) text += fmt::format("{:02x}", byte);
    for (const size_t at : {20, 16, 12, 8}) text.insert(at, "-");
    return text;
  });
}

}  // namespace

Speller speller_for(const ArrayPointer& array) {
  using arrow::Type;
  // clang-format off
  switch (array->type_id()) {
    case Type::INT8: return numbers<arrow::Int8Array, int64_t>(array);
    case Type::INT16: return numbers<arrow::Int16Array, int64_t>(array);
    case Type::INT32: return numbers<arrow::Int32Array, int64_t>(array);
    case Type::INT64: return numbers<arrow::Int64Array, int64_t>(array);
    case Type::UINT8: return numbers<arrow::UInt8Array, uint64_t>(array);
    case Type::UINT16: return numbers<arrow::UInt16Array, uint64_t>(array);
    case Type::UINT32: return numbers<arrow::UInt32Array, uint64_t>(array);
    case Type::UINT64: return numbers<arrow::UInt64Array, uint64_t>(array);
    case Type::FLOAT: return numbers<arrow::FloatArray, float>(array);
    case Type::DOUBLE: return numbers<arrow::DoubleArray, double>(array);
    case Type::DECIMAL32: return decimals<arrow::Decimal32Array>(array);
    case Type::DECIMAL64: return decimals<arrow::Decimal64Array>(array);
    case Type::DECIMAL128: return decimals<arrow::Decimal128Array>(array);
    case Type::DECIMAL256: return decimals<arrow::Decimal256Array>(array);
    case Type::STRING: case Type::BINARY: return texts<arrow::BinaryArray>(array);
    case Type::LARGE_STRING: case Type::LARGE_BINARY: return texts<arrow::LargeBinaryArray>(array);
    case Type::STRING_VIEW: case Type::BINARY_VIEW: return texts<arrow::BinaryViewArray>(array);
    case Type::FIXED_SIZE_BINARY: return texts<arrow::FixedSizeBinaryArray>(array);
    case Type::TIME32: return times<arrow::Time32Array>(array);
    case Type::TIME64: return times<arrow::Time64Array>(array);
    case Type::TIMESTAMP: return timestamps(array);
    case Type::DURATION: return durations(array);
    case Type::LIST: return lists<arrow::ListArray>(array);
    case Type::LARGE_LIST: return lists<arrow::LargeListArray>(array);
    case Type::FIXED_SIZE_LIST: return lists<arrow::FixedSizeListArray>(array);
    case Type::DICTIONARY: return dictionary(array);
    case Type::EXTENSION: return extension(array);
    // clang-format on
    case Type::NA:
      return {[](int64_t, StoredCell& cell) { cell.add(""); }};
    case Type::BOOL:
      return spelled<arrow::BooleanArray>(array,
                                          [](auto& typed, int64_t i) { return typed.Value(i) ? "true" : "false"; });
    case Type::HALF_FLOAT:
      return spelled<arrow::HalfFloatArray>(
          array, [](auto& typed, int64_t i) { return arrow::util::Float16::FromBits(typed.Value(i)).ToFloat(); });
    case Type::DATE32:
      return spelled<arrow::Date32Array>(array, [](auto& typed, int64_t i) { return iso_date(typed.Value(i)); });
    default:
      return {};
  }
}

}  // namespace reckon
