#pragma once

#include <optional>
#include <string>

#include "ops/ragged.h"
#include "reckon/columns/feature_column.h"
#include "reckon/graph/nest.h"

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
  };

  explicit Column(Description description) : description_(std::move(description)) {}
  virtual ~Column() = default;

  [[nodiscard]] const Description& description() const { return description_; }
  [[nodiscard]] const std::string& name() const { return description_.name; }

  [[nodiscard]] virtual Ids ids(const Nest& features) const;
  /// Float32 [batch, width]. Variables go in the current scope.
  [[nodiscard]] virtual Tensor dense(const Nest& features) const;

  /// If the column cannot be a key of a cross: why, and what to do instead.
  [[nodiscard]] virtual std::string_view reason_not_to_cross() const { return ""; }

 private:
  Description description_;
};

/// Throws InvalidArgument, naming the features that there are.
const Nest& find_feature(const Nest& features, const std::string& key);

/// A categorical feature with any integers made int64. Throws InvalidArgument if it is of floats.
Nest find_keys(const Nest& features, const std::string& key);

/// The number of ids. Throws InvalidArgument, saying that `user` needs a categorical column, for any other.
int64_t expect_categorical(const FeatureColumn& column, std::string_view user);

int64_t expect_positive(const std::string& column, std::string_view option, int64_t value);

/// The column's ids, ready for a look-up.
ScaledIds scaled_ids(const Column& column, const Nest& features, Combiner combiner);

}  // namespace reckon
