// The ops of keyed tables. Keys are int64 vectors.
#pragma once

#include "graph/op.h"
#include "ops/apply.h"
#include "ops/keyed/table.h"
#include "ops/sparse.h"

namespace reckon::keyed {

// These three are kGatherRows, kScatter and kApplySparse by key. The table's keys are their last resource. A key
// without a row reads as the attribute "fill", and a write to it is dropped.
extern const OpDef kGather;
extern const OpDef kScatter;
extern const OpDef kApply;

Tensor gather(const Variable& variable, const Tensor& keys);
Tensor scatter(const Variable& variable, const Tensor& keys, const Tensor& rows, bool adds);
Tensor apply(const Update& update, const Tensor& keys, const Tensor& rows);

/// (distinct keys, the place among them of each id of a batch). Counts the ids, and gives rows to those that have
/// earned one. The result is the row of each key afterwards, or -1.
///
/// Its attributes are "min_count", "capacity" and the slots' "fills". Its resources are the keys, the uses, the state,
/// the counts of waiting keys, the initial rows, the weights and then their slots.
extern const OpDef kAdmit;
Tensor admit(const Variable& weights, const Variables& slots, const Variable& waiting, const UniqueIds& keys);

inline bool is_by_key(const Node& node) {
  return node.is(kGather) || node.is(kScatter) || node.is(kApply) || node.is(kAdmit);
}

// The passes turn keys into rows with these two, and leave the rest to the packed ops. Both drop the entries of keys
// without a row.

/// (keys, splits, scales) to (rows, splits, scales). It has the resources of a kGather.
extern const OpDef kFindEntries;
/// (positions, splits, scales, what kAdmit gave) to (positions, splits, scales, the rows that those are among).
extern const OpDef kHeldEntries;

/// Builds the index that a node of kGather on eager variables needs, so that its first run need not.
void prepare_index(const Node& gather);

// For the kernels.

/// Checks that the node's resource `i` is a vector, or with a width a matrix.
void expect_resource(const Node& node, size_t i, DType dtype, std::optional<int64_t> width = std::nullopt);
/// Throws FailedPrecondition unless `value`, which is that of resource `i`, has a row for each key.
void expect_row_for_each(const Node& node, size_t i, const Value& value, int64_t keys);

}  // namespace reckon::keyed
