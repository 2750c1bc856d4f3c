// Ops that make, shape, cut and join tensors.
#include <algorithm>
#include <limits>

#include "saved_model/lowering/rule.h"

namespace reckon::tf {
namespace {

constexpr int kMostPaddedAxes = 6;

Output repeated_to(const Site& n, Output shape) {
  return n.rank(0) == 0 ? op("Fill", {shape, n[0]}) : broadcast(n[0], shape, n.node.types[0].shape.rank());
}

Output lower_range(const Site& n) {
  const DType dtype = n.dtype() == DType::kUInt8 ? DType::kInt32 : n.dtype();
  return cast(op("Range", {cast(n[0], dtype), cast(n[1], dtype), cast(n[2], dtype)}), n.dtype());
}

Output lower_transpose(const Site& n) {
  Ints perm = n.integers("axes");
  if (perm.empty()) return op("Transpose", {n[0], op("ReverseV2", {axes_of(n[0]), Ints{0}})});
  for (int64_t& axis : perm) axis += axis < 0 ? std::ssize(perm) : 0;
  return op("Transpose", {n[0], perm});
}

Outputs lower_split(const Site& n) {
  const Ints& sizes = n.integers("sizes");
  const AttrValues attrs{{"num_split", std::ssize(sizes)}};
  return std::ranges::count(sizes, Shape::kUnknown) > 1
             ? multi_op("Split", {n.integer("axis"), n[0]}, attrs)
             : multi_op("SplitV", {n[0], longs(sizes), n.integer("axis")}, attrs);
}

Outputs lower_split_like(const Site& n) {
  Outputs sizes;
  for (size_t i = 1; i < n.inputs.size(); ++i) sizes.push_back(size_of(n[i], n.integer("axis")));
  return multi_op("SplitV", {n[0], op("Pack", {sizes}), n.integer("axis")}, {{"num_split", std::ssize(sizes)}});
}

// These three take from `x` what the node's attributes say.

Output take_slice(const Site& n, Output x) {
  Ints begin(n.node.types[0].shape.rank(), 0), size(begin.size(), -1);
  begin[n.integer("axis")] = n.integer("first");
  size[n.integer("axis")] = n.integer("count");
  return op("Slice", {x, longs(begin), size});
}

Output take_subscripts(const Site& n, Output x) {
  const std::string& kinds = n.text("kinds");
  Ints begin = n.integers("begin"), end = n.integers("end");
  const Ints& strides = n.integers("strides");
  const auto mask_of = [&](char kind) {
    int64_t mask = 0;
    for (size_t i = 0; i < kinds.size(); ++i) mask |= int64_t{kinds[i] == kind} << i;
    return mask;
  };
  // Open ends become masks, since TF's arithmetic on them could overflow.
  const auto take_open = [&](Ints& bounds, int64_t direction) {
    int64_t mask = 0;
    for (size_t i = 0; i < kinds.size(); ++i) {
      using Limits = std::numeric_limits<int64_t>;
      const int64_t open = (strides[i] > 0) == (direction > 0) ? Limits::max() : Limits::min();
      if (kinds[i] != 'r' || bounds[i] != open) continue;
      mask |= int64_t{1} << i;
      bounds[i] = 0;
    }
    return mask;
  };
  const AttrValues masks{{"begin_mask", take_open(begin, -1)},
                         {"end_mask", take_open(end, 1)},
                         {"ellipsis_mask", mask_of('e')},
                         {"new_axis_mask", mask_of('n')},
                         {"shrink_axis_mask", mask_of('i')}};
  return op("StridedSlice", {x, longs(begin), end, strides}, masks);
}

Output take_entries(const Site& n, Output x) {
  int64_t batch_dims = n.integer("batch_dims");
  if (batch_dims < 0 && n.rank(1) != Shape::kUnknown) batch_dims += n.rank(1);
  const auto* listed = n.node.attrs.find<int64_t>("axis");
  const Output axis = !listed && batch_dims < 0 ? rank_of(n[1]) + batch_dims : longs(listed ? *listed : batch_dims);
  return op("GatherV2", {x, n[1], axis}, {{"batch_dims", batch_dims}});
}

// The gradient of any of them. Taking from the elements' own numbers tells where each of the first input belongs in the
// shape of the last.
template <Output (*Take)(const Site&, Output)>
Output put_back(const Site& n) {
  const Output shape = shape_of(n.inputs.back()), count = size_of(n.inputs.back());
  const Output places = Take(n, reshape(indices_below(count), shape));
  return reshape(op("UnsortedSegmentSum", {flatten(n[0]), flatten(places), count}), shape);
}

// Cuts out the part of the block that lies within the input, and pads that.
Output lower_crop_or_pad(const Site& n) {
  const auto clip = [](Output x, const Argument& low, Output high) {
    return op("Minimum", {op("Maximum", {x, low}), high});
  };
  const Output whole = shape_of(n[0]), begin = n[1], size = n[2];
  const Output first = clip(begin, 0, whole), overlap = clip(begin + size, first, whole) - first;
  const Output before = clip(0 - begin, 0, size);
  const Output paddings = op("Pack", {Outputs{before, size - before - overlap}}, {{"axis", 1}});
  Output x = op("Slice", {n[0], first, overlap});
  const int rank = n.node.types[0].shape.rank();
  if (rank <= kMostPaddedAxes) return op("PadV2", {x, paddings, n[3]});
  for (int axis = 0; axis < rank; ++axis) {
    const Output middle = gather(paddings, axis) * expand_dims(longs(Ints{0, 1, 0}), 1);
    x = reshape(op("PadV2", {as_lines(x, axis, rank), middle, n[3]}),
                join({part(size, 0, axis + 1), part(overlap, axis + 1)}));
  }
  return x;
}

Output lower_where(const Site& n) {
  if (n.rank(0) > 0) return op("Where", {n[0]});
  // TF's op takes no scalar.
  return op("Slice", {op("Where", {expand_dims(n[0], 0)}), Ints{0, 1}, Ints{-1, -1}});
}

Output lower_flat_indices(const Site& n) {
  const Output sizes = part(shape_of(n[1]), 0, n.node.shape(0).back());
  const Output is_inside = op("LogicalAnd", {op("GreaterEqual", {n[0], 0}), op("Less", {n[0], sizes})});
  const Output steps = op("Cumprod", {sizes, 0}, {{"exclusive", true}, {"reverse", true}});
  return op("Sum", {checked(n[0], is_inside, "GatherNd: the index", n[0], "is outside its axis.") * steps, -1});
}

Output lower_mask_indices(const Site& n) {
  const Output covered = part(shape_of(n[1]), n.integer("axis"), n.integer("axis") + n.rank(0));
  const Output mask =
      checked(n[0], op("Equal", {shape_of(n[0]), covered}), "BooleanMask: the mask does not match the tensor's shape.");
  return flatten(op("Where", {flatten(mask)}));
}

Output lower_dense_indices(const Site& n) {
  const Output places = padded_places(n[0]);
  return select(op("Less", {places, expand_dims(part(n[0], 1), 1)}), places, size_of(n[1]));
}

}  // namespace

Rules array_rules() {
  return {
      {"Shape", [](const Site& n) { return shape_of(n[0]); }},
      {"Size",
       [](const Site& n) {
         const auto* axis = n.node.attrs.find<int64_t>("axis");
         return axis ? size_of(n[0], *axis) : size_of(n[0]);
       }},
      {"Reshape",
       [](const Site& n) {
         return reshape(n[0], Ints(n.shape("shape").dims().begin(), n.shape("shape").dims().end()));
       }},
      {"DynamicReshape", [](const Site& n) { return reshape(n[0], n[1]); }},
      {"ReshapeLike", [](const Site& n) { return reshape(n[0], shape_of(n[1])); }},
      {"ExpandDims", [](const Site& n) { return expand_dims(n[0], n.integer("axis")); }},
      {"Squeeze", [](const Site& n) { return op("Squeeze", {n[0]}, {{"squeeze_dims", n.integers("axis")}}); }},
      {"EnsureShape", [](const Site& n) { return op("EnsureShape", {n[0]}, {{"shape", n.shape("shape")}}); }},
      {"MergeAxes", [](const Site& n) { return merge_axes(n[0], n.integer("first"), n.integer("count")); }},

      {"BroadcastTo Fill", [](const Site& n) { return repeated_to(n, n[1]); }},
      {"BroadcastLike", [](const Site& n) { return repeated_to(n, shape_of(n[1])); }},
      {"Range", lower_range},
      {"Transpose", lower_transpose},
      {"ReverseV2", [](const Site& n) { return op("ReverseV2", {n[0], n.integers("axes")}); }},
      {"ConcatV2", [](const Site& n) { return op("ConcatV2", {n.inputs, n.integer("axis")}); }},
      {"Split", lower_split},
      {"SplitLike", lower_split_like},
      {"SliceBlock", [](const Site& n) { return op("Slice", {n[0], n[1], n[2]}); }},
      {"Pad", lower_crop_or_pad},

      {"Slice", [](const Site& n) { return take_slice(n, n[0]); }},
      {"StridedSlice", [](const Site& n) { return take_subscripts(n, n[0]); }},
      {"GatherV2", [](const Site& n) { return take_entries(n, n[0]); }},
      {"SliceGrad", put_back<take_slice>},
      {"StridedSliceGrad", put_back<take_subscripts>},
      {"GatherGrad", put_back<take_entries>},

      {"Where", lower_where},
      {"GatherNd", lower_flat_indices},
      {"BooleanMask", lower_mask_indices},
      {"RaggedTensorToTensor", lower_dense_indices},
  };
}

}  // namespace reckon::tf
