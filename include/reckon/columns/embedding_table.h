// For models and layers that look into embedding columns.
#pragma once

#include "reckon/columns/feature_column.h"
#include "reckon/graph/nest.h"
#include "reckon/ops/variable.h"

namespace reckon {

/// Whether it is an embedding column, shared or not.
bool is_embedding(const FeatureColumn& column);

/// The categorical column of an embedding or indicator column, and nothing for any other.
std::optional<FeatureColumn> categorical_column_of(const FeatureColumn& column);

/// An embedding column that was given no initializer or checkpoint, with this one. Any other column as it is.
FeatureColumn with_default_initializer(const FeatureColumn& column, const Initializer& initializer);

// These two are for a layer that keeps the table itself. They throw InvalidArgument for a column that is no embedding,
// or is keyed.

/// What the table starts as: float32 [ids, dimension].
Tensor initial_embeddings(const FeatureColumn& column);

/// The column's part of an input layer, from the rows of `table`.
Tensor embed(const Nest& features, const FeatureColumn& column, const Variable& table);

}  // namespace reckon
