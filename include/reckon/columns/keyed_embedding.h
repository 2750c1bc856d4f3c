// Tables without collisions. Each id gets a row of its own once training has met it, and an id without a row reads as
// zeros. Only an optimizer's step changes a table, so evaluation, prediction and serving never do.
//
//   const auto user = categorical_column_with_keys("user", {.min_count = 2, .max_bytes = 64 << 20});
//   const DNNClassifier model({.hidden_units = {64}, .feature_columns = {embedding_column(user, 16)}});
#pragma once

#include "reckon/columns/feature_column.h"

namespace reckon {

struct KeyedOptions {
  DType dtype = DType::kString;  ///< Or an integer type.
  int64_t min_count = 1;         ///< How often training must meet an id before it gets a row. At most 65,535.
  /// The cap of each table that is made of the column, for its rows, the optimizer's slots, the keys, their index and
  /// all counts. Memory is taken as ids arrive. At the cap, a frequent id takes the row of a rare one.
  int64_t max_bytes = int64_t{1} << 30;
  std::optional<int64_t> max_ids = std::nullopt;  ///< A second cap, in rows. At most 2³⁰.
};

/// A categorical column for `embedding_column`, `shared_embedding_columns`, `weighted_categorical_column` and linear
/// models. It has no fixed number of ids, so an embedding needs its `dimension`, and it cannot be crossed or made an
/// indicator. An embedding's rows start from a truncated normal with deviation 0.01, unless it has an initializer.
///
/// Its tables are variables of shape [?, width]. Their `gather_rows`, scatters and gradients take an id's key in place
/// of a row's number: its hash bucket among the column's `num_buckets()`, which is 2⁶³ − 1.
FeatureColumn categorical_column_with_keys(const std::string& key, const KeyedOptions& options = {});

}  // namespace reckon
