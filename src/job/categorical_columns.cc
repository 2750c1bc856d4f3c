// The columns that give ids to the values of one field.

#include <algorithm>
#include <ranges>

#include "base/files.h"
#include "formats/numbers.h"
#include "formats/utf8.h"
#include "job/columns.h"

namespace reckon::job {
namespace {

// Every integer is read as an int64: its width changes no id.
const Choices<DType> kCategoricalTypes = {
    {"string", DType::kString}, {"int64", DType::kInt64}, {"int32", DType::kInt64}};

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

// What the two kinds of vocabulary have in common.
VocabularyListOptions read_vocabulary(DeclaredColumn& declared, Columns& columns, const Setting& source, Names terms) {
  const auto is_missing = [&](const std::string& term) { return !term.empty() && columns.data().is_missing(term); };
  if (const auto hidden = std::ranges::find_if(terms, is_missing); hidden != terms.end()) {
    columns.doubts.push_back(fmt::format(
        "{} has the term {}, which will never be seen: such a cell counts as missing. To keep it, set data.na_values "
        "to a list without it, such as [\"\"].",
        source.where(), quote(*hidden)));
  }
  const Setting default_value = declared.entry["default_value"], num_oov_buckets = declared.entry["num_oov_buckets"];
  const VocabularyListOptions options{.default_value = default_value.maybe_integer(-1).value_or(-1),
                                      .num_oov_buckets = num_oov_buckets.maybe_integer(0).value_or(0)};
  declared.traits.emplace_back(source, std::move(terms));
  declared.traits.emplace_back(default_value, options.default_value);
  declared.traits.emplace_back(num_oov_buckets, options.num_oov_buckets);
  return options;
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

FeatureColumn read_vocabulary_list(DeclaredColumn& declared, Columns& columns) {
  const Setting list = declared.entry["vocabulary_list"], dtype = declared.entry["dtype"];
  const std::string key = read_key(declared);
  if (!list.is_list() || list.items().empty()) {
    list.refuse("must be a list of the field's values, such as [red, green].");
  }
  const bool of_integers = dtype ? dtype.choose(kCategoricalTypes).second == DType::kInt64
                                 : std::ranges::all_of(list.items(), &Setting::is_spelled_as_integer);
  Names terms;
  std::vector<int64_t> integers;
  for (const Setting& item : list.items()) {
    terms.push_back(of_integers ? std::to_string(integers.emplace_back(item.integer())) : item.text());
  }
  declared.field = categorical_field(key, of_integers ? DType::kInt64 : DType::kString, columns.data());
  return categorical_column_with_vocabulary_list(key, of_integers ? VocabularyList(integers) : VocabularyList(terms),
                                                 read_vocabulary(declared, columns, list, terms));
}

FeatureColumn read_vocabulary_file(DeclaredColumn& declared, Columns& columns) {
  const Setting& entry = declared.entry;
  const std::string key = read_key(declared);
  const std::string path = entry["vocabulary_file"].path();
  const std::optional<int64_t> size = entry["vocabulary_size"].maybe_integer(1);
  const DType dtype = entry["dtype"].choose_or_first(kCategoricalTypes).second;

  Names terms = lines_of(read_file(path));
  if (size && *size < std::ssize(terms)) terms.resize(*size);
  const auto [default_value, oov_buckets] =
      read_vocabulary(declared, columns, entry["vocabulary_file"], std::move(terms));
  declared.field = categorical_field(key, dtype, columns.data());
  columns.vocabulary_files[entry.key()] = path;
  return categorical_column_with_vocabulary_file(
      key, path,
      {.vocabulary_size = size, .dtype = dtype, .default_value = default_value, .num_oov_buckets = oov_buckets});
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

}  // namespace reckon::job
