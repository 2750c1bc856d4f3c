// The columns that give each value of one feature an id: identity, vocabulary and hash bucket.
#include <limits>

#include "base/files.h"
#include "base/messages.h"
#include "columns/column.h"
#include "formats/numbers.h"
#include "ops/ids.h"

namespace reckon {
namespace {

class KeyedColumn : public Column {
 public:
  using ToIds = std::function<Tensor(const Tensor&)>;

  KeyedColumn(const std::string& key, int64_t buckets, DType dtype, ToIds to_ids, std::string_view not_to_cross = "")
      : Column({key, buckets}),
        is_text_(dtype == DType::kString),
        to_ids_(std::move(to_ids)),
        not_to_cross_(not_to_cross) {
    if (key.empty()) fail("A categorical column needs a key.");
    if (!is_text_ && !is_integer(dtype)) {
      fail("The categorical column {} cannot have dtype {}. Use string or int64.", quote(key), dtype);
    }
  }

  [[nodiscard]] Ids ids(const Nest& features) const override {
    const Nest keys = find_keys(features, name());
    const bool is_ragged = keys.kind() == Nest::Kind::kRagged;
    const RaggedTensor present = is_ragged ? keys.ragged() : drop_missing(keys);
    if (is_text_ != (present.values.dtype() == DType::kString)) {
      fail("The column {} is of {}, and its feature is {}. Make the column's dtype or vocabulary match the feature.",
           quote(name()), is_text_ ? "strings" : "integers", present.values.dtype());
    }
    return {.ids = {to_ids_(present.values), present.row_splits}, .source = is_ragged ? Tensor() : keys.tensor()};
  }

  [[nodiscard]] std::string_view reason_not_to_cross() const override { return not_to_cross_; }

 private:
  bool is_text_;
  ToIds to_ids_;
  std::string_view not_to_cross_;
};

FeatureColumn vocabulary_column(const std::string& key, Vocabulary terms, DType dtype, const UnknownKeys& unknown) {
  const auto vocabulary = std::make_shared<const Vocabulary>(std::move(terms));
  if (unknown.buckets < 0 || unknown.buckets > std::numeric_limits<int64_t>::max() - vocabulary->size()) {
    fail("The column {} has num_oov_buckets {}; it must be 0 or a positive count.", quote(key), unknown.buckets);
  }
  if (unknown.buckets > 0 && unknown.default_id != -1) {
    fail("The column {} has both default_value and num_oov_buckets. Keep one.", quote(key));
  }
  if (unknown.default_id < -1 || unknown.default_id >= vocabulary->size()) {
    fail("The column {} has default_value {}; it must be -1 or the place of a term, below {}.", quote(key),
         unknown.default_id, vocabulary->size());
  }
  const auto to_ids = [=](const Tensor& keys) { return lookup_ids(keys, vocabulary, unknown); };
  return FeatureColumn(std::make_shared<KeyedColumn>(key, vocabulary->size() + unknown.buckets, dtype, to_ids));
}

std::vector<std::string> read_terms(const std::string& path, const VocabularyFileOptions& options) {
  const std::string contents = read_file(path);
  if (contents.find('\0') != std::string::npos) fail("{} is not UTF-8 text; it may be UTF-16. Save it as UTF-8.", path);
  std::string_view rest = contents;
  if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);
  rest = rest.substr(0, rest.find_last_not_of("\r\n") + 1);
  const char line_end = rest.find('\n') == std::string_view::npos ? '\r' : '\n';

  std::vector<std::string> terms;
  while (!rest.empty() && std::ssize(terms) != options.vocabulary_size) {
    std::string_view term = rest.substr(0, rest.find(line_end));
    rest.remove_prefix(std::min(term.size() + 1, rest.size()));
    if (term.ends_with('\r')) term.remove_suffix(1);
    if (term.empty()) {
      fail("{}:{}: the line is empty, and each line must be a term. Remove it.", path, terms.size() + 1);
    }
    const std::optional<int64_t> number = is_integer(options.dtype) ? parse_integer(term) : std::nullopt;
    if (is_integer(options.dtype) && !number) {
      fail("{}:{}: {} is not a whole number. Mend it, or make the column's dtype string.", path, terms.size() + 1,
           quote(term));
    }
    terms.push_back(number ? std::to_string(*number) : std::string(term));
  }
  if (std::ssize(terms) < options.vocabulary_size) {
    fail("{} has {} terms, fewer than vocabulary_size, {}. Lower that, or leave it out.", path, terms.size(),
         *options.vocabulary_size);
  }
  return terms;
}

}  // namespace

FeatureColumn categorical_column_with_identity(const std::string& key, int64_t num_buckets,
                                               const IdentityOptions& options) {
  expect_positive(key, "num_buckets", num_buckets);
  const std::optional<int64_t> fallback = options.default_value;
  if (fallback && (*fallback < 0 || *fallback >= num_buckets)) {
    fail("The column {} has default_value {}; it must be in [0, {}).", quote(key), *fallback, num_buckets);
  }
  const auto to_ids = [=](const Tensor& keys) {
    if (fallback) return bound_ids(keys, num_buckets, *fallback);
    return check_range(keys, {-std::numeric_limits<double>::infinity(), static_cast<double>(num_buckets - 1)},
                       fmt::format("In column {}, the id", quote(key)),
                       fmt::format("is outside [0, {}). Raise num_buckets, or set default_value.", num_buckets));
  };
  return FeatureColumn(std::make_shared<KeyedColumn>(key, num_buckets, DType::kInt64, to_ids));
}

FeatureColumn categorical_column_with_vocabulary_list(const std::string& key, const VocabularyList& vocabulary_list,
                                                      const VocabularyListOptions& options) {
  const auto* strings = std::get_if<std::vector<std::string>>(&vocabulary_list.terms);
  std::vector<std::string> terms = strings ? *strings : std::vector<std::string>();
  if (!strings) {
    for (const int64_t term : std::get<std::vector<int64_t>>(vocabulary_list.terms)) {
      terms.push_back(std::to_string(term));
    }
  }
  return vocabulary_column(key, {std::move(terms), "The vocabulary of column " + quote(key)},
                           strings ? DType::kString : DType::kInt64, {options.default_value, options.num_oov_buckets});
}

FeatureColumn categorical_column_with_vocabulary_file(const std::string& key, const std::string& vocabulary_file,
                                                      const VocabularyFileOptions& options) {
  if (options.vocabulary_size) expect_positive(key, "vocabulary_size", *options.vocabulary_size);
  return vocabulary_column(key, {read_terms(vocabulary_file, options), vocabulary_file}, options.dtype,
                           {options.default_value, options.num_oov_buckets});
}

FeatureColumn categorical_column_with_hash_bucket(const std::string& key, int64_t hash_bucket_size,
                                                  const HashBucketOptions& options) {
  expect_positive(key, "hash_bucket_size", hash_bucket_size);
  return FeatureColumn(std::make_shared<KeyedColumn>(
      key, hash_bucket_size, options.dtype, [=](const Tensor& keys) { return hash_bucket(keys, hash_bucket_size); },
      "it is hashed already, and hashing twice only adds collisions. Cross the raw feature instead"));
}

}  // namespace reckon
