// The ops that the pack_lookups pass makes: all of a model's look-ups in one node, and all their updates in another.
// They skip the rows in between, and share the tables out among the threads. Each table stays a variable of its own.
#pragma once

#include "graph/op.h"

namespace reckon {

/// One part of a packed look-up: a float32 `matrix` of known width. With a `table`, the matrix is not computed, and
/// stands for segment_sum(table.gather_rows(ids), splits, scales).
struct LookupPart {
  Tensor matrix;
  std::shared_ptr<Resource> table;
  Tensor ids;
  Tensor splits;
  Tensor scales;
};

enum class Join { kSideBySide, kSum };

Tensor packed_lookup(const std::vector<LookupPart>& parts, Join join);

/// One table's sparse update, whose gradient is the range of columns of `upstream` that starts at `first_column`,
/// spread over the entries and summed by id.
struct UpdatePart {
  Resources variables;  ///< The table, then its slots.
  Tensor upstream;
  int64_t first_column = 0;
  Tensor splits;
  Tensor scales;
  Tensor positions;
  Tensor distinct_ids;
};

/// `attrs` are those that the ApplySparse nodes had in common.
Tensor packed_update(const std::vector<UpdatePart>& parts, const Tensor& learning_rate, Attrs attrs);

}  // namespace reckon
