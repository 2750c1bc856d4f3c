#pragma once

#include <optional>
#include <string>

#include "ops/keyed/table.h"
#include "ops/ragged.h"
#include "reckon/columns/feature_column.h"
#include "reckon/graph/nest.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/parsing.h"
#include "reckon/ops/variable.h"

namespace reckon {

/// What a categorical column makes of a batch.
struct Ids {
  RaggedTensor ids;  ///< -1 stands for a value that has no id.
  Tensor weights;    ///< One for each id, if the column is weighted.
  Tensor source;     ///< The dense feature whose missing elements were dropped to get the ids, if there is one.
};

/// A column is categorical, dense, or both. Each use builds its ops anew, and a pass merges the repeats.
class Column {
 public:
  struct Description {
    std::string name;
    std::optional<int64_t> num_buckets = std::nullopt;  ///< Set if it is categorical.
    std::optional<int64_t> width = std::nullopt;        ///< Set if it is dense.
    std::optional<keyed::Limits> keyed = std::nullopt;  ///< Set if its ids are keys.
  };

  explicit Column(Description description) : description_(std::move(description)) {}
  virtual ~Column() = default;

  [[nodiscard]] const Description& description() const { return description_; }
  [[nodiscard]] const std::string& name() const { return description_.name; }

  /// What the scope of its variables is named after.
  [[nodiscard]] virtual std::string scope_name() const { return name(); }

  [[nodiscard]] virtual Ids ids(const Nest& features) const;
  /// Float32 [batch, width]. Variables go in the current scope.
  [[nodiscard]] virtual Tensor dense(const Nest& features) const;

  /// The same, for a caller who wants to know the variables: they are added to `used`.
  [[nodiscard]] virtual Tensor dense_with_variables(const Nest& features, Variables& used) const;

  /// Adds the features that it reads, by `add_feature`.
  virtual void add_features(ParseSpec& spec) const = 0;

  /// If the column cannot be a key of a cross: why, and what to do instead.
  [[nodiscard]] virtual std::string_view reason_not_to_cross() const { return ""; }

 private:
  Description description_;
};

/// Widens the dtype to one that an Example can hold. Throws InvalidArgument if `key` has another spec already.
void add_feature(ParseSpec& spec, const std::string& key, FeatureSpec feature);

/// Throws InvalidArgument, naming the features that there are.
const Nest& find_feature(const Nest& features, const std::string& key);

/// A categorical feature with any integers made int64. Throws InvalidArgument if it is of floats.
Nest find_keys(const Nest& features, const std::string& key);

/// The number of ids. Throws InvalidArgument, saying that `user` needs a categorical column, for any other.
int64_t expect_categorical(const FeatureColumn& column, std::string_view user);

int64_t expect_positive(const std::string& column, std::string_view option, int64_t value);

/// As `get_variable`, for a table with a row for each id of a categorical column.
Variable get_rows_for(const Column& column, std::string_view name, int64_t width, const GetVariableOptions& options);

/// The column's ids, ready for a look-up.
ScaledIds scaled_ids(const Column& column, const Nest& features, Combiner combiner);

}  // namespace reckon
