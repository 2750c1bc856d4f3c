#include "data/csv_fields.h"

#include <algorithm>
#include <cmath>

#include "data/csv_decoder.h"
#include "data/stage.h"
#include "formats/numbers.h"

namespace reckon {
namespace {

constexpr int kRowsToInferFrom = 10'000;

std::vector<CsvField> infer_fields(const std::string& path, const CsvOptions& options) {
  TableReader table(path, reader_options(options, /*notices=*/false));
  if (table.names().empty()) fail("{} is empty. Check the path.", path);
  std::vector<CsvField> fields;
  for (const std::string& name : table.names()) fields.push_back({.name = name, .dtype = DType::kInt64});
  if (const auto label = options.label.empty() ? std::nullopt : table.find(options.label)) {
    fields[*label].name = options.label;
  }

  const MissingValues missing(options.na_values);
  Spellings spellings(table, {options.decimal, options.date_order, /*notices=*/false});
  std::vector<bool> has_words(fields.size()), has_values(fields.size());
  const auto widen = [&](size_t i, std::string_view cell) {
    if (const auto rules = options.replace.find(fields[i].name); rules != options.replace.end()) {
      if (const auto rule = rules->second.find(std::string(cell)); rule != rules->second.end()) cell = rule->second;
    }
    if (missing.contains(cell) || fields[i].dtype == DType::kString) return;
    if (fields[i].dtype == DType::kFloat32 && !std::isnan(spellings.bare_number(i, cell))) return;
    if (missing.contains_among_numbers(cell)) {
      has_words[i] = true;
      return;
    }
    has_values[i] = true;
    if (fields[i].dtype == DType::kInt64 && widen_to_hold(DType::kInt64, cell) == DType::kInt64) return;
    fields[i].dtype = widen_to_hold(fields[i].dtype, spellings.plain(i, cell).value_or(std::string(cell)));
  };
  for (int row = 0; row < kRowsToInferFrom; ++row) {
    try {
      if (!table.next()) break;
    } catch (const InvalidArgument&) {
      continue;  // Iterating will report the row, or skip it.
    }
    for (size_t i = 0; i < fields.size(); ++i) {
      if (table.items(i).empty()) widen(i, table.cells()[i]);
      for (const std::string_view item : table.items(i)) widen(i, item);
    }
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    if (table.is_list(i)) fields[i].separator = '|';
    if (has_words[i] && !has_values[i]) fields[i].dtype = DType::kString;
    if (const std::optional<CellType> type = cell_type_of(options, fields[i].name)) {
      fields[i].dtype = type == CellType::kBoolean ? DType::kInt64
                        : type == CellType::kDate  ? DType::kFloat64
                                                   : DType::kString;
    }
  }
  std::erase_if(fields, [](const CsvField& field) { return field.name.empty(); });
  return fields;
}

void make_list_of_words(CsvField& field, const CsvOptions& options) {
  const auto is_text = [&](const std::string& source) { return cell_type_of(options, source) == CellType::kText; };
  const auto reads_text = [&](const CsvField& reader) { return std::ranges::any_of(sources_of(reader), is_text); };
  const auto partner = std::ranges::find(options.fields, field.parallel_to, &CsvField::name);
  if (!field.parallel_to.empty() && partner != options.fields.end() && reads_text(*partner)) {
    fail("The words of {} cannot have weights. Make it a list instead of text.", quote(source_of(*partner)));
  }
  if (field.verbatim || !reads_text(field)) return;
  if (field.dtype != DType::kString || field.size || !field.sources.empty() || !field.parallel_to.empty()) {
    fail("The field {} is text by its entry in types, so it can only be read as a list of strings.",
         quote(*std::ranges::find_if(sources_of(field), is_text)));
  }
  field.separator = ' ';
}

// `field` is one of `all`, which are sorted.
void check(const CsvField& field, const std::vector<CsvField>& all) {
  const auto refuse = [&](std::string_view reason) { fail("The CSV feature {} {}.", quote(field.name), reason); };
  if (field.dtype == DType::kVoid || field.dtype == DType::kBool || field.dtype == DType::kUInt8) {
    refuse("must be float32, float64, int32, int64 or string");
  }
  if (&field != &all.back() && std::next(&field)->name == field.name) refuse("is listed twice");
  const double limit = field.dtype == DType::kInt32 ? 0x1p31 : 0x1p63;
  if (is_integer(field.dtype) &&
      !(std::abs(field.default_value) < limit && field.default_value == std::trunc(field.default_value))) {
    refuse("is an integer, so its default_value must be one");
  }
  if (field.size && field.sources.empty() && (*field.size < 1 || !field.separator)) {
    refuse("has a size, which must be positive and needs a separator");
  }
  if (field.verbatim && (field.dtype != DType::kString || field.separator)) {
    refuse("is verbatim, so it must be a plain string");
  }
  if (!field.sources.empty() && (field.separator || (field.size && field.size != std::ssize(field.sources)))) {
    refuse("has sources, so it can have neither a separator nor another size");
  }
  if (field.parallel_to.empty()) return;
  const auto partner = std::ranges::find(all, field.parallel_to, &CsvField::name);
  if (!field.separator || field.size || partner == all.end() || !partner->separator) {
    refuse("has parallel_to, so it and that feature must both be lists");
  }
}

Nest structure_of(const CsvField& field) {
  if (field.size) return stand_in({field.dtype, {*field.size}});
  if (!field.sources.empty()) return stand_in({field.dtype, {std::ssize(field.sources)}});
  if (!field.separator) return stand_in({field.dtype, {}});
  return RaggedTensor{stand_in({field.dtype, {Shape::kUnknown}}), stand_in({DType::kInt64, {2}})};
}

}  // namespace

DType widen_to_hold(DType dtype, std::string_view cell) {
  if (dtype == DType::kInt64 && parse_integer(cell) && cell.find('.') == std::string_view::npos) return dtype;
  return dtype != DType::kString && parse_float(cell) ? DType::kFloat32 : DType::kString;
}

TableReader::Options reader_options(const CsvOptions& options, bool notices) {
  TableReader::Options result{{options.names, options.delimiter, options.skip_rows, options.encoding, options.format},
                              {},
                              options.optional_name,
                              notices};
  result.keeps_empty_rows = options.label.empty();
  result.reads_only_wanted = !options.fields.empty();
  for (const CsvField& field : options.fields) std::ranges::copy(sources_of(field), std::back_inserter(result.wanted));
  if (options.fields.empty() && !options.label.empty()) result.wanted.push_back(options.label);
  return result;
}

Nest settle_fields(const std::string& path, CsvOptions& options) {
  if (options.fields.empty()) options.fields = infer_fields(path, options);
  for (CsvField& field : options.fields) make_list_of_words(field, options);
  const auto is_label = [&](const CsvField& field) { return !options.label.empty() && field.name == options.label; };
  std::ranges::sort(options.fields, {},
                    [&](const CsvField& field) { return std::pair(is_label(field), std::string_view(field.name)); });

  Nest features = Nest::map({});
  for (const CsvField& field : options.fields) {
    check(field, options.fields);
    if (!is_label(field)) features.set(field.name, structure_of(field));
  }
  if (options.label.empty()) return features;
  if (!is_label(options.fields.back())) {
    fail("{} has no field {} to be the label. {}", path, quote(options.label), suggest(options.label, features.keys()));
  }
  if (!options.fields.back().sources.empty()) {
    fail("The label {} has sources. Read it as a feature, and make it the label in a map().", quote(options.label));
  }
  return Nest::tuple({features, structure_of(options.fields.back())});
}

}  // namespace reckon
