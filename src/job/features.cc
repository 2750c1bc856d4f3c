#include "job/features.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace reckon::job {
namespace {

struct Reading {
  CsvField field;
  const DeclaredColumn* first_reader;
};

void merge(Reading& reading, const DeclaredColumn& declared) {
  const CsvField& field = *declared.field;
  if (field.dtype != reading.field.dtype || field.parallel_to != reading.field.parallel_to ||
      field.default_value != reading.field.default_value) {
    if (std::isnan(field.default_value)) return;  // NaN equals nothing, but such a feature's key says how it is read.
    declared.entry.refuse(
        "reads the field {} as {}, but the column {} reads it in another way, as {}. Give both the same dtype, or "
        "give one a copy of the field.",
        quote(field.source), field.dtype, quote(reading.first_reader->entry.key()), reading.field.dtype);
  }
  if (!field.check) return;
  reading.field.check = [first = reading.field.check, second = field.check](std::string_view value) {
    std::optional<std::string> fault = first ? first(value) : std::nullopt;
    return fault ? fault : second(value);
  };
}

DType raw_dtype(const std::string& field, const Columns& columns) {
  const bool is_declared_integer = std::ranges::any_of(columns.all(), [&](const auto& named) {
    const std::optional<CsvField>& read = named.second.field;
    return read && read->source == field && is_integer(read->dtype);
  });
  return is_declared_integer ? DType::kInt64 : DType::kString;
}

}  // namespace

std::vector<const DeclaredColumn*> with_parts(const std::vector<const DeclaredColumn*>& used) {
  std::vector<const DeclaredColumn*> all;
  for (const DeclaredColumn* declared : used) {
    all.push_back(declared);
    std::ranges::copy(with_parts(declared->parts), std::back_inserter(all));
  }
  return all;
}

Features gather_features(const std::vector<const DeclaredColumn*>& used, const Columns& columns) {
  const std::vector<const DeclaredColumn*> all = with_parts(used);
  Features features;
  std::map<std::string, Reading> readings;
  std::set<const DeclaredColumn*> seen;
  for (const DeclaredColumn* declared : all) {
    if (!declared->field || !seen.insert(declared).second) continue;
    const auto [reading, is_new] = readings.try_emplace(declared->field->name, *declared->field, declared);
    if (!is_new) merge(reading->second, *declared);
  }

  for (const DeclaredColumn* declared : all) {
    features.traits.insert(features.traits.end(), declared->traits.begin(), declared->traits.end());
    for (const std::string& key : declared->raw_keys) {
      const CsvField raw = categorical_field(key, raw_dtype(key, columns), columns.data());
      const CsvField& field = readings.try_emplace(key, raw, declared).first->second.field;
      // An integer hashes unlike its text, and a list unlike a single value.
      features.traits.emplace_back(declared->entry["keys"],
                                   fmt::format("{} read as {}{}", key, field.dtype, field.separator ? " lists" : ""));
    }
  }
  for (auto& [key, reading] : readings) features.fields.push_back(std::move(reading.field));
  return features;
}

}  // namespace reckon::job
