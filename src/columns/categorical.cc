// The columns that give each value of one feature an id: identity, vocabulary, hash bucket and keyed.
#include <limits>

#include "base/messages.h"
#include "columns/column.h"
#include "formats/vocabulary_file.h"
#include "ops/ids.h"
#include "reckon/columns/keyed_embedding.h"

namespace reckon {
namespace {

class OneFeatureColumn : public Column {
 public:
  using ToIds = std::function<Tensor(const Tensor&)>;

  OneFeatureColumn(const std::string& key, int64_t buckets, DType dtype, ToIds to_ids,
                   std::string_view not_to_cross = "", const std::optional<keyed::Limits>& limits = std::nullopt)
      : Column({.name = key, .num_buckets = buckets, .keyed = limits}),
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

  void add_features(ParseSpec& spec) const override {
    add_feature(spec, name(), VarLenFeature{is_text_ ? DType::kString : DType::kInt64});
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
  return FeatureColumn(std::make_shared<OneFeatureColumn>(key, vocabulary->size() + unknown.buckets, dtype, to_ids));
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
  return FeatureColumn(std::make_shared<OneFeatureColumn>(key, num_buckets, DType::kInt64, to_ids));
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
  std::vector<std::string> terms = read_vocabulary_file(
      vocabulary_file, {.size = options.vocabulary_size, .are_integers = is_integer(options.dtype)});
  return vocabulary_column(key, {std::move(terms), vocabulary_file, vocabulary_file}, options.dtype,
                           {options.default_value, options.num_oov_buckets});
}

FeatureColumn categorical_column_with_hash_bucket(const std::string& key, int64_t hash_bucket_size,
                                                  const HashBucketOptions& options) {
  expect_positive(key, "hash_bucket_size", hash_bucket_size);
  return FeatureColumn(std::make_shared<OneFeatureColumn>(
      key, hash_bucket_size, options.dtype, [=](const Tensor& keys) { return hash_bucket(keys, hash_bucket_size); },
      "it is hashed already, and hashing twice only adds collisions. Cross the raw feature instead"));
}

FeatureColumn categorical_column_with_keys(const std::string& key, const KeyedOptions& options) {
  const auto expect_up_to = [&](std::string_view option, int64_t value, int64_t most) {
    if (expect_positive(key, option, value) <= most) return;
    fail("The column {} has {} {}; it must be at most {}.", quote(key), option, value, most);
  };
  expect_up_to("min_count", options.min_count, keyed::kMostCount);
  expect_up_to("max_ids", options.max_ids.value_or(1), keyed::kMostIds);
  expect_positive(key, "max_bytes", options.max_bytes);
  return FeatureColumn(std::make_shared<OneFeatureColumn>(
      key, keyed::kKeys, options.dtype, [](const Tensor& ids) { return hash_bucket(ids, keyed::kKeys); },
      "it is keyed, and a cross hashes its keys anyway. Cross the raw feature instead",
      keyed::Limits{options.min_count, options.max_bytes, options.max_ids}));
}

}  // namespace reckon
