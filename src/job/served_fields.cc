#include "job/served_fields.h"

#include <algorithm>
#include <cmath>

#include "data/csv_decoder.h"
#include "formats/numbers.h"
#include "formats/table/field_names.h"
#include "reckon/ops/array.h"

namespace reckon::job {
namespace {

// What the columns take a feature for.
struct FeatureUse {
  DType dtype;
  bool is_id = true;
  bool is_numeric_column = false;
};

// The columns that take numbers, by the names of their features.
using NumberColumns = std::map<std::string, std::vector<const DeclaredColumn*>>;

FeatureUse use_of(const CsvField& reading, const NumberColumns& readers) {
  const auto found = readers.find(reading.name);
  if (found == readers.end()) return {reading.dtype};
  for (const DeclaredColumn* declared : found->second) {
    if (declared->type == "numeric") return {*declared->number_type, false, true};
    if (declared->field->dtype == reading.dtype) return {reading.dtype, false};
  }
  return {reading.dtype};
}

std::map<std::string, std::string> replacements_of(const std::string& field, const Data& data) {
  if (const auto exact = data.table.replace.find(field); exact != data.table.replace.end()) return exact->second;
  for (const auto& [name, rules] : data.table.replace) {
    if (names_alike(name, field)) return rules;
  }
  return {};
}

// As {yes: 1} does. No number could stand for such a cell.
bool replaces_text(const ServedField& field, const Data& data) {
  return std::ranges::any_of(field.replace, [&](const auto& rule) {
    const auto& [cell, replacement] = rule;
    const std::optional<double> number = parse_double(cell);
    if (data.is_missing(replacement)) return false;
    return !(cell.empty() || (number && !std::isnan(*number))) || !parse_double(replacement);
  });
}

// A column with `fields` is one input, under its key, and all its elements are treated alike.
void check_vector(const DeclaredColumn& declared, const std::vector<CsvField>& readings, const Data& data) {
  const CsvField& vector = *declared.field;
  const auto is_other = [&](const CsvField& reading) { return reading.sources != vector.sources; };
  if (data.separator(vector.source) || data.type(vector.source) || std::ranges::any_of(readings, is_other)) {
    declared.entry.refuse("has fields, so its key {} must name nothing else that is read. Give it another key.",
                          quote(vector.source));
  }
  for (const Setting& field : declared.entry["fields"].items()) {
    if (data.separator(field.text()) || data.type(field.text()) || !replacements_of(field.text(), data).empty()) {
      field.refuse(
          "is in data.types, data.lists or data.replace, but must hold a plain number. Give it a column of its own.");
    }
  }
}

void choose_types(ServedField& field, const Columns& columns, const NumberColumns& readers) {
  std::vector<FeatureUse> uses;
  uses.reserve(field.readings.size());
  for (const CsvField& reading : field.readings) uses.push_back(use_of(reading, readers));
  const auto all_are = [&](DType dtype) {
    return std::ranges::count(uses, dtype, &FeatureUse::dtype) == std::ssize(uses);
  };
  const bool is_text =
      columns.data().type(field.name) || std::ranges::count(uses, DType::kString, &FeatureUse::dtype) > 0;
  const bool is_whole = std::ranges::any_of(uses, is_integer, &FeatureUse::dtype) ||
                        std::ranges::count(columns.data().int64_features, field.name) > 0;
  const CsvField& first = field.readings.front();

  // TF's make_parse_example_spec gives these types. It refuses a field that is read in two ways.
  const DType stored = is_text ? DType::kString : is_whole ? DType::kInt64 : DType::kFloat32;
  if (!is_text && !first.separator && std::ranges::all_of(uses, &FeatureUse::is_numeric_column)) {
    const Shape shape = first.size ? Shape{*first.size} : Shape();
    field.stored = FixedLenFeature{shape, stored, fill(shape, is_whole ? Tensor(kAbsentInteger) : Tensor(NAN))};
  } else {
    field.stored = VarLenFeature{stored};
  }

  const bool has_one_size = std::ranges::count(field.readings, first.size, &CsvField::size) == std::ssize(uses);
  const bool varies_in_length = first.separator && !(first.size && has_one_size);
  if (is_text || varies_in_length || replaces_text(field, columns.data())) {
    field.raw = {DType::kString, {Shape::kUnknown}};
    return;
  }
  // A whole number that is no id needs NaN too.
  field.raw.dtype = std::ranges::all_of(uses, &FeatureUse::is_id) ? DType::kInt64
                    : all_are(DType::kFloat32)                    ? DType::kFloat32
                                                                  : DType::kFloat64;
  field.raw.shape = first.size ? Shape{Shape::kUnknown, *first.size} : Shape{Shape::kUnknown};
}

}  // namespace

std::vector<ServedField> served_fields(const std::vector<CsvField>& features, const Columns& columns) {
  std::map<std::string, std::vector<CsvField>> by_source;
  for (const CsvField& feature : features) by_source[source_of(feature)].push_back(feature);
  NumberColumns readers;
  for (const auto& [name, declared] : columns.all()) {
    if (declared.field && declared.number_type) readers[declared.field->name].push_back(&declared);
    if (!declared.field || declared.field->sources.empty()) continue;
    const auto readings = by_source.find(declared.field->source);
    if (readings != by_source.end()) check_vector(declared, readings->second, columns.data());
  }
  std::vector<ServedField> fields;
  fields.reserve(by_source.size());
  for (auto& [name, readings] : by_source) {
    choose_types(fields.emplace_back(name, std::move(readings), replacements_of(name, columns.data())), columns,
                 readers);
  }
  return fields;
}

}  // namespace reckon::job
