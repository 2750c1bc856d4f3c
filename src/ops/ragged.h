// Ops on the entries of ragged tensors: the steps between a feature and a look-up.
#pragma once

#include <string>

#include "reckon/graph/tensor.h"
#include "reckon/ops/combiner.h"

namespace reckon {

/// A row for each entry of the first axis, with all its elements.
RaggedTensor to_ragged(const Tensor& dense);
/// The same without "" and -1, for strings or int64.
RaggedTensor drop_missing(const Tensor& dense);

/// A float32 weight for each of `ids`. A row of `weights` must be as long as the row of ids, after dropping those
/// weights whose element of `source` (the dense feature behind the ids, if defined) is missing, or else those that are
/// 0. `what` names the column in errors.
Tensor align_weights(const RaggedTensor& ids, const RaggedTensor& weights, const Tensor& source,
                     const std::string& what);

/// Ids with a float32 factor for each, as `scale_ids` makes them.
struct ScaledIds {
  Tensor ids;
  Tensor row_splits;
  Tensor scales;
};

/// Leaves out negative ids, and gives the others the factors with which a sum is what `combiner` asks for.
/// `weights` need not be defined. A row without ids gets id 0 with factor 0, as in TF: that changes no sum, but row 0
/// of the table counts as used, and so momentum moves it.
ScaledIds scale_ids(const RaggedTensor& ids, const Tensor& weights, Combiner combiner);

/// [rows, depth], with each id's factor added to its column.
Tensor multi_hot(const ScaledIds& entries, int64_t depth);

}  // namespace reckon
