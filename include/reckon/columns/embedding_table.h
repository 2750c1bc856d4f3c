// For a layer that keeps an embedding column's table itself. Both throw InvalidArgument for any other column.
#pragma once

#include "reckon/columns/feature_column.h"
#include "reckon/graph/nest.h"
#include "reckon/ops/variable.h"

namespace reckon {

/// What the table starts as: float32 [ids, dimension].
Tensor initial_embeddings(const FeatureColumn& column);

/// The column's part of an input layer, from the rows of `table`.
Tensor embed(const Nest& features, const FeatureColumn& column, const Variable& table);

}  // namespace reckon
