// Twins of the ops that move elements without computing: repeating, joining, cutting and transposing.
#include <ATen/ops/cat.h>

#include <algorithm>

#include "device/call.h"
#include "ops/broadcast.h"
#include "ops/checks.h"
#include "ops/sizes.h"
#include "ops/slicing.h"

namespace reckon {
namespace {

int64_t cut_axis(const DeviceCall& call) { return call.attrs().get<int64_t>("axis"); }

at::Tensor repeated(DeviceCall& call) {
  const Shape whole = sizes_in(call.node(), call.host(1));
  expect_broadcasts_to(call.node(), call.shape(0), whole);
  return call[0].expand(sizes_of(whole));
}

at::Tensor concatenated(DeviceCall& call) {
  std::vector<at::Tensor> parts(call.size());
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = call[i];
  return at::cat(parts, cut_axis(call));
}

at::Tensor cut_apart(DeviceCall& call) {
  int64_t first = 0;
  for (size_t i = 0; i < call.node().types.size(); ++i) {
    const int64_t count = call.result_shape(i)[static_cast<int>(cut_axis(call))];
    call.set(i, call[0].narrow(cut_axis(call), first, count));
    first += count;
  }
  return {};
}

at::Tensor slice_of(const DeviceCall& call, const at::Tensor& whole) {
  return whole.narrow(cut_axis(call), call.attrs().get<int64_t>("first"), call.attrs().get<int64_t>("count"));
}

at::Tensor unsliced(DeviceCall& call) {
  at::Tensor whole = call[0].new_zeros(sizes_of(call.result_shape()));
  slice_of(call, whole).copy_(call[0]);
  return whole;
}

// ATen has no negative strides, so such an axis is walked from its other end, and flipped.
struct ForwardWalk {
  ForwardWalk(const at::Tensor& x, Walk walk) {
    for (int axis = 0; axis < walk.shape.rank(); ++axis) {
      int64_t& step = walk.view.steps[axis];
      if (step >= 0) continue;
      walk.view.first += (walk.shape[axis] - 1) * step;
      step = -step;
      backward_axes.push_back(axis);
    }
    view = x.as_strided(sizes_of(walk.shape), {walk.view.steps.data(), walk.shape.dims().size()},
                        x.storage_offset() + walk.view.first);
  }

  [[nodiscard]] at::Tensor flipped(const at::Tensor& x) const {
    return backward_axes.empty() ? x : x.flip(backward_axes);
  }

  at::Tensor view;
  std::vector<int64_t> backward_axes;
};

template <Walk (*rule)(const Node&, const Shape&)>
at::Tensor walked(DeviceCall& call) {
  const ForwardWalk walk(call[0], rule(call.node(), call.shape(0)));
  return walk.flipped(walk.view);
}

at::Tensor unwalked(DeviceCall& call) {
  at::Tensor whole = call[0].new_zeros(sizes_of(call.result_shape()));
  const ForwardWalk walk(whole, sliced(call.node(), call.result_shape()));
  merge_shapes(call.node(), shape_of(walk.view), call.shape(0));
  walk.view.copy_(walk.flipped(call[0]));
  return whole;
}

at::Tensor block_of(DeviceCall& call) {
  at::Tensor block = call[0];
  for (int axis = 0; axis < block.dim(); ++axis) {
    block = block.narrow(axis, call.host(1).number<int64_t>(axis), call.result_shape()[axis]);
  }
  return block;
}

at::Tensor padded_block(DeviceCall& call) {
  const Shape shape = sizes_in(call.node(), call.host(2));
  at::Tensor block = call[3].expand(sizes_of(shape)).clone(at::MemoryFormat::Contiguous);
  at::Tensor from = call[0], to = block;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const int64_t start = std::clamp(call.host(1).number<int64_t>(axis), -shape[axis], from.size(axis));
    const int64_t first = std::max<int64_t>(start, 0);
    const int64_t count = std::min(from.size(axis) - first, shape[axis] - (first - start));
    from = from.narrow(axis, first, count);
    to = to.narrow(axis, first - start, count);
  }
  to.copy_(from);
  return block;
}

}  // namespace

DeviceKernels array_kernels() {
  using Call = DeviceCall&;
  return {
      {"Identity", "v"},
      {"StopGradient", "v"},
      {"PlaceholderWithDefault", "v"},
      {"Reshape", "v"},
      {"ExpandDims", "v"},
      {"Squeeze", "v"},
      {"EnsureShape", "v"},
      {"MergeAxes", "v"},
      {"DynamicReshape", "vh"},
      {"ReshapeLike", "vs"},
      {"KeepDims", "vs"},
      {"Size", "s"},
      {"Shape", "s"},
      {"GatherNd", "hs"},
      {"BooleanMask", "hs"},
      {"RaggedTensorToTensor", "hs"},
      {"RandomCrop", "sh"},

      {"BroadcastLike", "ds", [](Call x) { return x[0].expand(sizes_of(x.shape(1))); }},
      {"BroadcastTo", "dh", repeated},
      {"Fill", "dh", repeated},
      {"ConcatV2", "d", concatenated},
      {"Split", "d", cut_apart},
      {"SplitLike", "ds", cut_apart},
      {"Slice", "d", [](Call x) { return slice_of(x, x[0]); }},
      {"SliceGrad", "ds", unsliced},
      {"Transpose", "d", walked<transposed>},
      {"ReverseV2", "d", walked<reversed>},
      {"StridedSlice", "d", walked<sliced>},
      {"StridedSliceGrad", "ds", unwalked},
      {"SliceBlock", "dh", block_of},
      {"Pad", "dhhd", padded_block},
  };
}

}  // namespace reckon
