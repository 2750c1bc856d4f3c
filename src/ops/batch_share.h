// The op through which a replica gets its rows of a batch. A graph holds only the first replica, and a pass makes the
// others by copying all that depends on these nodes.
#pragma once

#include <vector>

#include "graph/op.h"
#include "reckon/graph/nest.h"

namespace reckon {

/// (The batch's rows) gives the replica's. With a tensor, or a ragged one's values and row splits, after that, it gives
/// the replica's rows of those. Its attributes are "replica" and "devices", a Mirrors.
///
/// A replica whose number of rows is 0 gets the first row all the same, since few models are written for none.
extern const OpDef kShareBatch;

/// A device for each replica. With fewer than two, the share is the whole.
struct Mirrors : AttrObject {
  explicit Mirrors(std::vector<Device> all) : devices(std::move(all)) {}
  std::vector<Device> devices;
};

inline const std::vector<Device>& mirrors_of(const Node& share) {
  return share.attrs.object<Mirrors>("devices").devices;
}

inline bool splits_batch(const Node& node) { return node.is(kShareBatch) && mirrors_of(node).size() > 1; }

/// Of the first tensor that is no scalar. 1 if there is none.
Tensor rows_of_batch(const Nest& batch);

struct BatchShare {
  Nest batch;
  Tensor rows;
};

/// The first replica's. Scalars are not split.
BatchShare share_batch(const Nest& batch, const std::vector<Device>& devices);

/// Throws InvalidArgument unless they divide.
void expect_even_shares(int64_t batch_size, size_t devices);

}  // namespace reckon
