// From a map of features to a model's first tensor, in the graph that is being built.
#pragma once

#include <cstdint>

#include "reckon/columns/feature_column.h"
#include "reckon/graph/nest.h"

namespace reckon {

/// The columns side by side in the order of their names, as float32 [batch, total width]. They must all be dense: wrap
/// a categorical one in an embedding or indicator column. Embeddings are "input_layer/COLUMN/embedding_weights".
Tensor input_layer(const Nest& features, const FeatureColumns& feature_columns);

struct LinearModelOptions {
  int64_t units = 1;
  Combiner sparse_combiner = Combiner::kSum;
};
/// A weighted sum of any columns plus a bias, as float32 [batch, units]. The variables, which start at zero, are
/// "linear_model/COLUMN/weights" and "linear_model/bias_weights".
Tensor linear_model(const Nest& features, const FeatureColumns& feature_columns,
                    const LinearModelOptions& options = {});

}  // namespace reckon
