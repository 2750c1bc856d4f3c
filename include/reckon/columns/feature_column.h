// Feature columns say how raw features become a model's input. Their ids and names are exactly TF's.
//
// A categorical feature is a tensor of shape [batch] or [batch, n], in which "" and -1 mean "missing", or a
// RaggedTensor, in which nothing does. Each function throws InvalidArgument for a wrong argument.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "reckon/graph/tensor.h"
#include "reckon/nn/initializers.h"
#include "reckon/ops/combiner.h"

namespace reckon {

class Column;

/// A description, which never changes and holds no variables, so any number of models can share it.
class FeatureColumn {
 public:
  explicit FeatureColumn(std::shared_ptr<const Column> column) : column_(std::move(column)) {}

  /// TF's name for it, such as "age_bucketized". It orders the input layer and is part of the variables' names.
  [[nodiscard]] const std::string& name() const;
  /// For a categorical column, the number of ids.
  [[nodiscard]] std::optional<int64_t> num_buckets() const;
  /// For a column that `input_layer` takes, the number of values that it gives for each example.
  [[nodiscard]] std::optional<int64_t> width() const;

  /// Opaque outside the library.
  [[nodiscard]] const Column& column() const { return *column_; }

 private:
  std::shared_ptr<const Column> column_;
};

using FeatureColumns = std::vector<FeatureColumn>;

struct NumericOptions {
  Shape shape = {1};
  Tensor default_value;  ///< Takes the place of NaN. A scalar, or a tensor of `shape`.
  /// The feature is cast to this before `normalizer_fn`, though floats never to integers, and to float32 after it.
  DType dtype = DType::kFloat32;
  std::function<Tensor(const Tensor&)> normalizer_fn;
  std::string feature;  ///< The feature to read, if it is not `key`.
};
FeatureColumn numeric_column(const std::string& key, const NumericOptions& options = {});

/// The id of a number is how many of the increasing `boundaries` it has reached. The column is both categorical and,
/// as a one-hot vector, dense.
FeatureColumn bucketized_column(const FeatureColumn& source_column, const std::vector<float>& boundaries);

struct IdentityOptions {
  /// For values outside [0, num_buckets). Unset: a negative one has no id, and too large a one is an error.
  std::optional<int64_t> default_value = std::nullopt;
};
FeatureColumn categorical_column_with_identity(const std::string& key, int64_t num_buckets,
                                               const IdentityOptions& options = {});

/// Distinct strings, or distinct integers.
struct VocabularyList {
  VocabularyList(std::initializer_list<std::string> strings) : terms(std::vector(strings)) {}
  VocabularyList(std::initializer_list<int64_t> integers) : terms(std::vector(integers)) {}
  VocabularyList(std::vector<std::string> strings) : terms(std::move(strings)) {}
  VocabularyList(std::vector<int64_t> integers) : terms(std::move(integers)) {}

  std::variant<std::vector<std::string>, std::vector<int64_t>> terms;
};

struct VocabularyListOptions {
  int64_t default_value = -1;   ///< The id of an unknown value. -1 adds nothing to the model.
  int64_t num_oov_buckets = 0;  ///< Instead, hash unknown values into this many more ids.
};
FeatureColumn categorical_column_with_vocabulary_list(const std::string& key, const VocabularyList& vocabulary_list,
                                                      const VocabularyListOptions& options = {});

struct VocabularyFileOptions {
  std::optional<int64_t> vocabulary_size = std::nullopt;  ///< Use only this many lines.
  DType dtype = DType::kString;                           ///< Or an integer type.
  int64_t default_value = -1;
  int64_t num_oov_buckets = 0;
};
/// The file has one term a line, and is read here.
FeatureColumn categorical_column_with_vocabulary_file(const std::string& key, const std::string& vocabulary_file,
                                                      const VocabularyFileOptions& options = {});

struct HashBucketOptions {
  DType dtype = DType::kString;  ///< Or an integer type, which is hashed as its decimal text.
};
FeatureColumn categorical_column_with_hash_bucket(const std::string& key, int64_t hash_bucket_size,
                                                  const HashBucketOptions& options = {});

// The next three make categories of a numeric feature, in which NaN means "missing". TF has nothing like them. A parse
// spec gives them a float that defaults to NaN, so a numeric column beside them needs that `default_value` too.

struct NumberCategoryOptions {
  std::string feature;  ///< The feature to read, if it is not `key`.
};

/// "KEY_by_value". The id of a number is its place among the distinct `numbers`. Any other has none.
FeatureColumn categorical_column_with_numbers(const std::string& key, const std::vector<float>& numbers,
                                              const NumberCategoryOptions& options = {});

/// "KEY_if_missing". A missing number has the column's one id, and any other has none.
FeatureColumn missing_column(const std::string& key, const NumberCategoryOptions& options = {});

/// Ids start at 0 with January, Monday, the first of the month and midnight.
enum class CalendarUnit { kMonth, kWeekday, kDay, kHour };

/// "KEY_by_month" and so on, of a date that is given as days since 1970. For hours, that must be a float64.
FeatureColumn calendar_column(const std::string& key, CalendarUnit unit, const NumberCategoryOptions& options = {});

/// The name of a string or integer feature, for its raw values; or a categorical column, for its ids. The two hash
/// differently. A hash-bucket or weighted column cannot be a key.
using CrossKey = std::variant<std::string, FeatureColumn>;

struct CrossedOptions {
  uint64_t hash_key = 0;  ///< 0: TF's default.
};
/// One id for each combination of the keys' values. As in TF, columns and ragged features are hashed before dense ones.
FeatureColumn crossed_column(const std::vector<CrossKey>& keys, int64_t hash_bucket_size,
                             const CrossedOptions& options = {});

/// Gives each id a weight, from a numeric feature that has one number for each of the column's values.
FeatureColumn weighted_categorical_column(const FeatureColumn& categorical_column,
                                          const std::string& weight_feature_key);

/// For each id, how often the example has it, or the sum of its weights.
FeatureColumn indicator_column(const FeatureColumn& categorical_column);

struct EmbeddingOptions {
  Combiner combiner = Combiner::kMean;
  Initializer initializer;  ///< Unset: truncated normal with deviation 1 / √dimension.
  /// Set both or neither: the table starts as this tensor of this checkpoint, as with `init_from_checkpoint`.
  std::string ckpt_to_load_from;
  std::string tensor_name_in_ckpt;
  std::optional<double> max_norm = std::nullopt;  ///< Shortens each longer row to this, before combining.
  bool trainable = true;
};
/// A learned row for each id. `dimension` defaults to the fourth root of the number of ids, rounded.
FeatureColumn embedding_column(const FeatureColumn& categorical_column, std::optional<int64_t> dimension = std::nullopt,
                               const EmbeddingOptions& options = {});

/// As EmbeddingOptions, with a name.
struct SharedEmbeddingOptions {
  Combiner combiner = Combiner::kMean;
  Initializer initializer;
  /// The table's name. Unset: the columns' names in order, then "shared_embedding", joined by "_".
  std::string shared_embedding_collection_name;
  std::string ckpt_to_load_from;
  std::string tensor_name_in_ckpt;
  std::optional<double> max_norm = std::nullopt;
  bool trainable = true;
};
/// An embedding column for each of `categorical_columns`, in their order, all with one table. They must have equally
/// many ids. The table is outside all scopes, so every input layer of a graph or VariableStore finds the same one.
FeatureColumns shared_embedding_columns(const FeatureColumns& categorical_columns, int64_t dimension,
                                        const SharedEmbeddingOptions& options = {});

namespace v1 {
/// As the other, but the table is named as in TF 1: it lies in the input layer or linear model that uses it first.
/// A model that is restored from a checkpoint follows that, whichever of the two made its columns.
FeatureColumns shared_embedding_columns(const FeatureColumns& categorical_columns, int64_t dimension,
                                        const SharedEmbeddingOptions& options = {});
}  // namespace v1

}  // namespace reckon
