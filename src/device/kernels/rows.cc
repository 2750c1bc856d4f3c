// Twins of the ops that pick rows and sum them. Ids and row splits come from the host, where they are made.
#include <algorithm>

#include "device/call.h"
#include "ops/checks.h"
#include "ops/gather.h"

namespace reckon {
namespace {

// Any gather goes along the third axis of [batches, blocks, entries, width].
struct GatherLayout {
  GatherLayout(const DeviceCall& call, const Shape& params) {
    const auto [batch_dims, axis] = gather_axes(call.node(), params, call.shape(1));
    whole = {params.slice(0, batch_dims).num_elements(), params.slice(batch_dims, axis).num_elements(), params[axis],
             params.slice(axis + 1).num_elements()};
    places = call.indices(1, params[axis]).view({whole[0], 1, -1, 1}).expand({-1, whole[1], -1, whole[3]});
  }

  Shape whole;
  at::Tensor places;
};

at::Tensor gathered(DeviceCall& call) {
  const GatherLayout layout(call, call.shape(0));
  return call[0].view(sizes_of(layout.whole)).gather(2, layout.places);
}

at::Tensor ungathered(DeviceCall& call) {
  const GatherLayout layout(call, call.shape(2));
  return call[0].new_zeros(sizes_of(layout.whole)).scatter_add_(2, layout.places, call[0].view(layout.places.sizes()));
}

at::Tensor summed_by_index(DeviceCall& call) {
  const auto count = call.host(2).number<int64_t>();
  if (count < 0) call.node().reject("the number of segments cannot be {}.", count);
  const at::Tensor places = call.indices(1, count).view(-1), rows = call[0].view({places.size(0), -1});
  return rows.new_zeros({count, rows.size(1)}).index_add_(0, places, rows);
}

// The segment of each entry. Not defined if each segment has just one, as in most columns.
at::Tensor segment_of_each(const DeviceCall& call, int64_t segments, int64_t entries) {
  const auto splits = checked_splits(call.node(), call.host(1), entries);
  merge_shapes(call.node(), call.shape(1), {segments + 1});
  merge_shapes(call.node(), call.shape(2), {entries});
  if (segments == entries && std::ranges::adjacent_find(splits) == splits.end()) return {};
  Value owners(DType::kInt64, {entries});
  for (int64_t i = 0; i < segments; ++i) {
    std::ranges::fill(owners.mutable_data<int64_t>().subspan(splits[i], splits[i + 1] - splits[i]), i);
  }
  return call.upload(owners);
}

at::Tensor summed_by_segment(DeviceCall& call) {
  const at::Tensor owners = segment_of_each(call, call.shape(1)[0] - 1, call.shape(0)[0]);
  at::Tensor scaled = call[0].mul(call[2].unsqueeze(1));
  return owners.defined() ? scaled.new_zeros(sizes_of(call.result_shape())).index_add_(0, owners, scaled) : scaled;
}

at::Tensor spread_over_segments(DeviceCall& call) {
  const at::Tensor owners = segment_of_each(call, call.shape(0)[0], call.shape(2)[0]);
  return (owners.defined() ? call[0].index_select(0, owners) : call[0]).mul(call[2].unsqueeze(1));
}

}  // namespace

DeviceKernels row_kernels() {
  return {
      {"GatherV2", "di", gathered},
      {"GatherGrad", "dis", ungathered},
      {"UnsortedSegmentSum", "dih", summed_by_index},
      {"SegmentSum", "dhd", summed_by_segment},
      {"SegmentSpread", "dhd", spread_over_segments},
  };
}

}  // namespace reckon
