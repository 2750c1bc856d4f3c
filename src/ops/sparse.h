// The ops of sparse look-ups and their gradients. A look-up and its update are these chains, which a pass packs:
//
//   result = segment_sum(table.gather_rows(ids), splits, scales)
//   apply_sparse(table, unique.ids, sum_by_index(segment_spread(upstream, splits, scales), unique.positions,
//   unique.count))
#pragma once

#include "graph/op.h"

namespace reckon {

/// Row i of the result is Σ scales[j] · rows[j] for j from splits[i] up to splits[i + 1]. All are float32.
Tensor segment_sum(const Tensor& rows, const Tensor& splits, const Tensor& scales);
extern const OpDef kSegmentSum;

/// Its transpose: row j of the result is scales[j] · rows[i], for the segment i that j is in.
Tensor segment_spread(const Tensor& rows, const Tensor& splits, const Tensor& scales);
extern const OpDef kSegmentSpread;

/// `count` rows, of which row k is the sum, in order, of the rows[j] with indices[j] = k. The transpose of `gather`.
Tensor sum_by_index(const Tensor& rows, const Tensor& indices, const Tensor& count);
extern const OpDef kSumByIndex;
/// For the kernel of an op with those inputs: `count`, checked.
int64_t segment_count(const KernelArgs& args);

struct UniqueIds {
  Tensor ids;        ///< In the order of their first appearance.
  Tensor positions;  ///< For each input, its place in `ids`.
  Tensor count;
};
UniqueIds unique(const Tensor& ids);
extern const OpDef kUnique;

/// The shape rule and the kernel of gathering a variable's rows.
Shape gathered_shape(const Node& node, const Shape& rows, const Shape& indices);
void gather_into(KernelArgs& args, const Value& rows, const Value& indices);

}  // namespace reckon
