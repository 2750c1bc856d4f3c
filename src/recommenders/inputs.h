// From any mix of columns to the few matrices that a recommender works on.
#pragma once

#include <optional>
#include <vector>

#include "reckon/columns/feature_column.h"
#include "reckon/estimator/mode.h"
#include "reckon/graph/nest.h"

namespace reckon::recommenders {

/// Of the embeddings that a model adds, unless it is given one.
int64_t default_dimension(const FeatureColumns& columns);

struct ColumnPolicy {
  std::optional<int64_t> embedding_dimension;
  bool embeds_one_hots = false;
  double initial_stddev = 0;  ///< Of an embedding without an initializer.
};

/// Each list is in the order of the columns' names, as in an input layer.
struct ColumnRoles {
  /// Throws InvalidArgument for no columns, or for two whose variables would clash.
  ColumnRoles(const FeatureColumns& columns, const ColumnPolicy& policy);

  /// Of all that a network gets.
  [[nodiscard]] int64_t width() const;

  FeatureColumns embeddings;
  FeatureColumns one_hots;
  FeatureColumns numbers;
  FeatureColumns categories;  ///< Those given, and those inside the others.
  int64_t widest_embedding = 0;
};

/// A matrix without columns is not defined. All embeddings are one input layer, so their look-ups are packed.
struct Inputs {
  Inputs(const Nest& features, Mode mode, const ColumnRoles& roles, bool standardize);

  Tensor embeddings;
  Tensor numbers;
  Tensor all;       ///< Those two and the one-hot columns, side by side.
  Tensors updates;  ///< For each step of training to run.
};

}  // namespace reckon::recommenders
