// `vocabulary_list` and `vocabulary_file`, whose terms are given, fitted, or still to be fitted.

#include <algorithm>
#include <limits>
#include <ranges>

#include "base/files.h"
#include "formats/numbers.h"
#include "formats/utf8.h"
#include "job/columns.h"
#include "job/fit/terms_file.h"

namespace reckon::job {
namespace {

constexpr int64_t kMostFittedTerms = 1'000'000;

// Every integer is read as an int64: its width changes no id.
const Choices<DType> kTermTypes = {
    {"string", DType::kString}, {"int64", DType::kInt64}, {"int32", DType::kInt64}, {"float32", DType::kFloat32}};

const Choices<bool> kIsFileEscaped = {{"plain", false}, {kEscapedTerms, true}};

Names lines_of(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Names lines;
  for (const auto piece : std::views::split(text, '\n')) {
    std::string& line = lines.emplace_back(piece.begin(), piece.end());
    if (line.ends_with('\r')) line.pop_back();
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

template <class T>
std::vector<T> parse_terms(const Names& terms, std::optional<T> (*parse)(std::string_view), T if_none) {
  std::vector<T> numbers;
  numbers.reserve(terms.size());
  for (const std::string& term : terms) {
    const std::optional<T> number = parse(term);
    if (!number) fail("The term {} is not a number of the column's dtype. Mend it, or change the dtype.", quote(term));
    numbers.push_back(*number);
  }
  return numbers.empty() ? std::vector{if_none} : numbers;
}

void doubt_hidden_terms(const Setting& source, const Names& terms, Columns& columns) {
  const auto is_missing = [&](const std::string& term) { return !term.empty() && columns.data().is_missing(term); };
  if (const auto hidden = std::ranges::find_if(terms, is_missing); hidden != terms.end()) {
    columns.doubts.push_back(fmt::format(
        "{} has the term {}, which will never be seen: such a cell counts as missing. To keep it, set data.na_values "
        "to a list without it, such as [\"\"].",
        source.where(), quote(*hidden)));
  }
}

// What the two types have in common. `source` is the key that holds the terms, or would.
VocabularyListOptions declare_vocabulary(DeclaredColumn& declared, Columns& columns, const Setting& source, DType dtype,
                                         std::optional<Names> terms) {
  const Setting& entry = declared.entry;
  const std::string key = read_key(declared);
  declared.field = dtype == DType::kFloat32 ? optional_number_field(key, dtype, columns.data())
                                            : categorical_field(key, dtype, columns.data());
  if (dtype == DType::kFloat32) declared.number_type = dtype;
  if (terms && !entry[kFittedWith]) doubt_hidden_terms(source, *terms, columns);
  const auto is_boolean_term = [](const std::string& term) {
    return term.empty() || term == "true" || term == "false";
  };
  if (terms && dtype == DType::kString && columns.data().type(key) == CellType::kBoolean &&
      !std::ranges::all_of(*terms, is_boolean_term)) {
    source.refuse("must be [false, true], since data.types makes {} a boolean.", quote(key));
  }

  entry[kFittedWith].allow_keys({"min_count", "max_size"});
  const Setting min_count = fitting_key(entry, "min_count", source);
  const Setting max_size =
      !terms && entry["vocabulary_size"] ? entry["vocabulary_size"] : fitting_key(entry, "max_size", source);
  VocabularyDetails details{.dtype = dtype, .terms = std::move(terms)};
  details.min_count = min_count.maybe_integer(1).value_or(details.min_count);
  details.max_size = max_size.maybe_integer(1, kMostFittedTerms).value_or(details.max_size);
  declared.traits.emplace_back(entry["dtype"], dtype).counts = !details.is_fitted();
  declared.traits.emplace_back(min_count, details.min_count).counts = !details.is_fitted();
  declared.traits.emplace_back(max_size, details.max_size).counts = !details.is_fitted();
  declared.traits.emplace_back(source, details.terms.value_or(Names())).counts = details.is_fitted();
  declared.details = std::move(details);

  const Setting default_value = entry["default_value"], num_oov_buckets = entry["num_oov_buckets"];
  if (dtype == DType::kFloat32 && (default_value || num_oov_buckets)) {
    (default_value ? default_value : num_oov_buckets).refuse("is not for float32, where an unknown number has no id.");
  }
  const VocabularyListOptions options{.default_value = default_value.maybe_integer(-1).value_or(-1),
                                      .num_oov_buckets = num_oov_buckets.maybe_integer(0).value_or(0)};
  declared.traits.emplace_back(default_value, options.default_value);
  declared.traits.emplace_back(num_oov_buckets, options.num_oov_buckets);
  return options;
}

// A column needs an id, so without terms it gets one for a value that no cell can hold.
FeatureColumn column_of_terms(const DeclaredColumn& declared, VocabularyListOptions options) {
  const auto& details = std::get<VocabularyDetails>(declared.details);
  const Names terms = details.terms.value_or(Names());
  const CsvField& field = *declared.field;
  if (terms.empty()) options.default_value = std::min<int64_t>(options.default_value, 0);
  if (details.dtype == DType::kFloat32) {
    return categorical_column_with_numbers(
        field.source, parse_terms(terms, parse_float, std::numeric_limits<float>::infinity()), {field.name});
  }
  const VocabularyList list = details.dtype == DType::kInt64
                                  ? VocabularyList(parse_terms<int64_t>(terms, parse_integer, -1))
                                  : VocabularyList(terms.empty() ? Names{""} : terms);
  return categorical_column_with_vocabulary_list(field.source, list, options);
}

Names read_terms(const std::vector<Setting>& items, DType dtype) {
  Names terms;
  terms.reserve(items.size());
  for (const Setting& item : items) {
    terms.push_back(dtype == DType::kString  ? item.text()
                    : dtype == DType::kInt64 ? std::to_string(item.integer())
                                             : fmt::to_string(static_cast<float>(item.number())));
  }
  return terms;
}

}  // namespace

FeatureColumn read_vocabulary_list(DeclaredColumn& declared, Columns& columns) {
  const Setting& entry = declared.entry;
  const Setting list = entry["vocabulary_list"];
  const std::vector<Setting> items = list.is_list() ? list.items() : std::vector<Setting>();
  if (list && items.empty() && !(list.is_list() && entry[kFittedWith])) {
    list.refuse("must be a list of the field's values, such as [red, green]. Leave it out to have it fitted.");
  }
  const bool looks_whole = !items.empty() && std::ranges::all_of(items, &Setting::is_spelled_as_integer);
  const DType dtype =
      !entry["dtype"] && looks_whole ? DType::kInt64 : entry["dtype"].choose_or_first(kTermTypes).second;
  std::optional<Names> terms = list ? std::optional(read_terms(items, dtype)) : std::nullopt;
  return column_of_terms(declared, declare_vocabulary(declared, columns, list, dtype, std::move(terms)));
}

FeatureColumn read_vocabulary_file(DeclaredColumn& declared, Columns& columns) {
  const Setting& entry = declared.entry;
  const Setting file = entry["vocabulary_file"];
  const DType dtype = entry["dtype"].choose_or_first(kTermTypes).second;
  const bool is_escaped = entry["file_format"].choose_or_first(kIsFileEscaped).second;
  if (!file) {
    if (entry["vocabulary_size"] && entry["max_size"]) entry["max_size"].refuse("repeats vocabulary_size. Remove one.");
    return column_of_terms(declared, declare_vocabulary(declared, columns, file, dtype, std::nullopt));
  }

  const std::string path = columns.vocabulary_files[entry.key()] = file.path();
  check_kept_vocabulary(path);
  const std::optional<int64_t> size = entry["vocabulary_size"].maybe_integer(1);
  Names terms = is_escaped ? read_escaped_terms(path) : lines_of(read_file(path));
  const bool is_ordinary = !is_escaped && dtype != DType::kFloat32;
  if (!is_ordinary && std::ssize(terms) < size.value_or(1)) {
    file.refuse("has {} terms, and needs at least {}.", terms.size(), size.value_or(1));
  }
  if (size && *size < std::ssize(terms)) terms.resize(*size);
  const VocabularyListOptions options = declare_vocabulary(declared, columns, file, dtype, std::move(terms));
  if (!is_ordinary) return column_of_terms(declared, options);
  return categorical_column_with_vocabulary_file(declared.field->source, path,
                                                 {size, dtype, options.default_value, options.num_oov_buckets});
}

}  // namespace reckon::job
