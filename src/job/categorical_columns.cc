// The columns that give ids to the values of one field, without a vocabulary.

#include "formats/numbers.h"
#include "job/columns.h"
#include "ops/keyed/table.h"
#include "reckon/columns/keyed_embedding.h"

namespace reckon::job {
namespace {

// Every integer is read as an int64: its width changes no id.
const Choices<DType> kCategoricalTypes = {
    {"string", DType::kString}, {"int64", DType::kInt64}, {"int32", DType::kInt64}};

const Choices<CalendarUnit> kCalendarUnits = {{"month", CalendarUnit::kMonth},
                                              {"weekday", CalendarUnit::kWeekday},
                                              {"day", CalendarUnit::kDay},
                                              {"hour", CalendarUnit::kHour}};

// A float32 would put a date minutes off.
const CsvField& read_optional_number(DeclaredColumn& declared, const Data& data) {
  const std::string key = read_key(declared);
  declared.number_type = data.type(key) == CellType::kDate ? DType::kFloat64 : DType::kFloat32;
  return declared.field.emplace(optional_number_field(key, *declared.number_type, data));
}

}  // namespace

FeatureColumn read_identity(DeclaredColumn& declared, Columns& columns) {
  const Setting& entry = declared.entry;
  const std::string key = read_key(declared);
  const int64_t num_buckets = entry["num_buckets"].integer(1);
  const std::optional<int64_t> default_value = entry["default_value"].maybe_integer(0, num_buckets - 1);
  declared.traits.emplace_back(entry["num_buckets"], num_buckets);
  declared.traits.emplace_back(entry["default_value"], default_value ? std::to_string(*default_value) : "none");

  declared.field = categorical_field(key, DType::kInt64, columns.data());
  if (!default_value) {
    declared.field->check = [num_buckets, name = entry.key()](std::string_view id) -> std::optional<std::string> {
      if (parse_integer(id) < num_buckets) return std::nullopt;
      return fmt::format(
          "is too large for the column {}, whose ids are 0 to {}. Raise its num_buckets, or give it a "
          "default_value.",
          quote(name), num_buckets - 1);
    };
  }
  return categorical_column_with_identity(key, num_buckets, {.default_value = default_value});
}

FeatureColumn read_hash_bucket(DeclaredColumn& declared, Columns& columns) {
  const Setting& entry = declared.entry;
  const std::string key = read_key(declared);
  const int64_t size = entry["hash_bucket_size"].integer(1);
  const DType dtype = entry["dtype"].choose_or_first(kCategoricalTypes).second;
  declared.traits.emplace_back(entry["hash_bucket_size"], size);
  declared.field = categorical_field(key, dtype, columns.data());
  return categorical_column_with_hash_bucket(key, size, {.dtype = dtype});
}

// Its limits are no traits, since a trained table can go on under others.
FeatureColumn read_keyed(DeclaredColumn& declared, Columns& columns) {
  const Setting& entry = declared.entry;
  const std::string key = read_key(declared);
  KeyedOptions options{.dtype = entry["dtype"].choose_or_first(kCategoricalTypes).second,
                       .max_ids = entry["max_ids"].maybe_integer(1, keyed::kMostIds)};
  options.min_count = entry["min_count"].maybe_integer(1, keyed::kMostCount).value_or(options.min_count);
  options.max_bytes = entry["max_bytes"].maybe_integer(1).value_or(options.max_bytes);
  declared.field = categorical_field(key, options.dtype, columns.data());
  return categorical_column_with_keys(key, options);
}

FeatureColumn read_missing(DeclaredColumn& declared, Columns& columns) {
  const CsvField& field = read_optional_number(declared, columns.data());
  if (field.separator) {
    declared.entry.refuse("needs one number or date in each cell, and those of {} are lists.", quote(field.source));
  }
  return missing_column(field.source, {field.name});
}

FeatureColumn read_calendar(DeclaredColumn& declared, Columns& columns) {
  const CsvField& field = read_optional_number(declared, columns.data());
  if (columns.data().type(field.source) != CellType::kDate) {
    declared.entry.refuse("needs dates. If the field holds them, say so with data.types: {{{}: date}}.",
                          quote(field.source));
  }
  const auto [name, unit] = declared.entry["unit"].choose(kCalendarUnits);
  declared.traits.emplace_back(declared.entry["unit"], name);
  declared.details = unit;
  return calendar_column(field.source, unit, {field.name});
}

}  // namespace reckon::job
