// Joining tensors along an axis, and cutting them apart.
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "ops/broadcast.h"
#include "ops/checks.h"
#include "ops/defs.h"
#include "ops/families.h"
#include "ops/sizes.h"
#include "reckon/ops/array.h"

namespace reckon {
namespace {

constexpr int64_t kMostParts = 1 << 16;

int axis_of(const Node& node) { return axes_in(node, "axis"); }

// Of the inputs from `first` on.
template <class ShapeOf>
Shape joined_shape(const Node& node, const ShapeOf& shape_of, size_t first = 0) {
  const int axis = axis_of(node);
  Shape others = shape_of(first).with(axis, Shape::kUnknown);
  int64_t total = 0;
  for (size_t i = first; i < node.inputs.size(); ++i) {
    const Shape& shape = shape_of(i);
    if (!shape.is_compatible_with(others)) {
      node.reject("the shapes {} and {} must be the same outside axis {}.", shape_of(first), shape, axis);
    }
    others = merge_shapes(node, others, shape.with(axis, Shape::kUnknown));
    total = total == Shape::kUnknown || shape[axis] == Shape::kUnknown ? Shape::kUnknown : total + shape[axis];
  }
  return others.with(axis, total);
}

void join(KernelArgs& args) {
  Value& out =
      args.output(0, joined_shape(args.node(), [&](size_t i) -> const Shape& { return args.input(i).shape(); }));
  const int64_t rows = out.shape().slice(0, axis_of(args.node())).num_elements();
  if (out.size() == 0) return;
  // An input gives several rows at once, since thousands of inputs would leave the cache between two rows.
  // But strings must be filled in order.
  const int64_t rows_at_once = out.dtype() == DType::kString ? 1 : 32, out_width = out.size() / rows;
  for (int64_t first = 0; first < rows; first += rows_at_once) {
    const int64_t end = std::min(rows, first + rows_at_once);
    for (int64_t column = 0; const size_t i : std::views::iota(size_t{0}, args.num_inputs())) {
      const Value& input = args.input(i);
      const int64_t width = input.size() / rows;
      if (width == 1 && out.dtype() == DType::kFloat32) {
        const std::span<float> to = out.mutable_data<float>();
        for (int64_t row = first; row < end; ++row) to[row * out_width + column] = input.data<float>()[row];
      } else {
        for (int64_t row = first; row < end; ++row) {
          out.copy_elements(row * out_width + column, input, row * width, width);
        }
      }
      column += width;
    }
  }
}

// Copies `count` entries of the node's axis, starting at `from` in `x` and at `to` in `out`.
void copy_range(const Node& node, const Value& x, int64_t from, Value& out, int64_t to, int64_t count) {
  const int axis = axis_of(node);
  const int64_t rows = x.shape().slice(0, axis).num_elements(), inner = x.shape().slice(axis + 1).num_elements();
  for (int64_t row = 0; row < rows; ++row) {
    out.copy_elements((row * out.shape()[axis] + to) * inner, x, (row * x.shape()[axis] + from) * inner, count * inner);
  }
}

Shape sliced_shape(const Node& node, const Shape& shape) {
  const int64_t first = node.attrs.get<int64_t>("first"), count = node.attrs.get<int64_t>("count");
  const int64_t size = shape[axis_of(node)];
  if (first < 0 || count < 0 || (size != Shape::kUnknown && count > size - first)) {
    node.reject("{} entries from {} do not lie within axis {} of shape {}.", count, first, axis_of(node), shape);
  }
  return shape.with(axis_of(node), count);
}

// (part, like): zeros of the shape of `like`, with `part` where a Slice of the same attributes would take it from.
const OpDef kSliceGrad{
    .name = "SliceGrad",
    .infer = [](const Node& node) { return Types{{node.dtype(0), node.shape(1)}}; },
    .kernel =
        [](KernelArgs& args) {
          Value& out = args.output(0, args.input(1).shape());
          merge_shapes(args.node(), args.input(0).shape(), sliced_shape(args.node(), out.shape()));
          std::ranges::fill(out.mutable_bytes(), std::byte{0});
          copy_range(args.node(), args.input(0), 0, out, args.attrs().get<int64_t>("first"),
                     args.attrs().get<int64_t>("count"));
        },
    .gradient = [](const GradArgs& args) { return Tensors{make_op(kSlice, {args.upstream()}, args.attrs())}; },
};

Tensors join_gradients(const GradArgs& args) {
  Tensors parts(args.node().types.size());
  for (int i = 0; i < std::ssize(parts); ++i) {
    parts[i] = args.upstream(i).defined() ? args.upstream(i) : zeros_like(args.output(i));
  }
  return {concat(parts, axis_of(args.node()))};
}

// (whole, parts...): `whole`, cut into pieces of the shapes that the parts have when they run.
const OpDef kSplitLike{
    .name = "SplitLike",
    .infer =
        [](const Node& node) {
          Types types;
          for (size_t i = 1; i < node.inputs.size(); ++i) types.push_back({node.dtype(0), node.shape(i)});
          return types;
        },
    .kernel =
        [](KernelArgs& args) {
          const auto shape_of = [&](size_t i) -> const Shape& { return args.input(i).shape(); };
          merge_shapes(args.node(), shape_of(0), joined_shape(args.node(), shape_of, 1));
          int64_t first = 0;
          for (size_t i = 1; i < args.num_inputs(); ++i) {
            const Shape& shape = shape_of(i);
            const int64_t count = shape[axis_of(args.node())];
            copy_range(args.node(), args.input(0), first, args.output(i - 1, shape), 0, count);
            first += count;
          }
        },
    .gradient = join_gradients,
};

// The size of the parts that the attribute "sizes" leaves open, which share the rest of the axis.
int64_t open_size(const Node& node, const Shape& shape) {
  const auto& sizes = node.attrs.get<std::vector<int64_t>>("sizes");
  const int64_t open = std::ranges::count(sizes, Shape::kUnknown);
  int64_t rest = shape[axis_of(node)];
  if (rest == Shape::kUnknown) return rest;
  for (const int64_t size : sizes) rest -= rest < 0 ? 0 : std::max<int64_t>(size, 0);
  if (rest >= 0 && (open == 0 ? rest == 0 : rest % open == 0)) return open == 0 ? 0 : rest / open;
  if (open > 1) node.reject("axis {} of shape {} does not divide into {} equal parts.", axis_of(node), shape, open);
  node.reject("the sizes {} do not add up to axis {} of shape {}.", sizes, axis_of(node), shape);
}

const OpDef kSplit{
    .name = "Split",
    .infer =
        [](const Node& node) {
          const int64_t open = open_size(node, node.shape(0));
          Types types;
          for (const int64_t size : node.attrs.get<std::vector<int64_t>>("sizes")) {
            types.push_back({node.dtype(0), node.shape(0).with(axis_of(node), size == Shape::kUnknown ? open : size)});
          }
          return types;
        },
    .kernel =
        [](KernelArgs& args) {
          const Value& x = args.input(0);
          const int64_t open = open_size(args.node(), x.shape());
          int64_t first = 0, part = 0;
          for (const int64_t size : args.attrs().get<std::vector<int64_t>>("sizes")) {
            const int64_t count = size == Shape::kUnknown ? open : size;
            copy_range(args.node(), x, first, args.output(part++, x.shape().with(axis_of(args.node()), count)), 0,
                       count);
            first += count;
          }
        },
    .gradient = join_gradients,
};

Tensors split_into(const Tensor& x, std::vector<int64_t> sizes, int64_t axis) {
  return outputs_of(
      make_node(kSplit, {x}, {{"axis", int64_t{static_axis("split", x, axis)}}, {"sizes", std::move(sizes)}}));
}

// Slices where the sizes are known, since those that nobody needs are then never computed.
Tensors split_gradient(const GradArgs& args) {
  const int axis = axis_of(args.node());
  if (args.output().shape()[axis] == Shape::kUnknown) {
    Tensors inputs = args.node().inputs;
    inputs.insert(inputs.begin(), args.upstream());
    return outputs_of(make_node(kSplitLike, std::move(inputs), args.attrs()));
  }
  Tensors parts;
  int64_t first = 0;
  for (const Tensor& input : args.node().inputs) {
    parts.push_back(slice(args.upstream(), axis, first, input.shape()[axis]));
    first += input.shape()[axis];
  }
  return parts;
}

}  // namespace

const OpDef kConcat{
    .name = "ConcatV2",
    .infer =
        [](const Node& node) {
          for (size_t i = 1; i < node.inputs.size(); ++i) expect_same_dtype(node, 0, i);
          return Types{{node.dtype(0), joined_shape(node, [&](size_t i) -> const Shape& { return node.shape(i); })}};
        },
    .kernel = join,
    .gradient = split_gradient,
};

const OpDef kSlice{
    .name = "Slice",
    .infer = [](const Node& node) { return Types{{node.dtype(0), sliced_shape(node, node.shape(0))}}; },
    .kernel =
        [](KernelArgs& args) {
          Value& out = args.output(0, sliced_shape(args.node(), args.input(0).shape()));
          copy_range(args.node(), args.input(0), args.attrs().get<int64_t>("first"), out, 0,
                     args.attrs().get<int64_t>("count"));
        },
    .gradient =
        [](const GradArgs& args) {
          return Tensors{make_op(kSliceGrad, {args.upstream(), args.input(0)}, args.attrs())};
        },
};

Tensor concat(const Tensors& parts, int64_t axis) {
  if (parts.empty()) fail("concat needs at least one tensor.");
  axis = static_axis("concat", parts[0], axis);
  return parts.size() == 1 ? parts[0] : make_op(kConcat, parts, {{"axis", axis}});
}

Tensor stack(const Tensors& parts, int64_t axis) {
  if (parts.empty()) fail("stack needs at least one tensor.");
  Tensors expanded = same_type(parts);
  for (Tensor& part : expanded) {
    if (!part.shape().is_compatible_with(parts[0].shape())) {
      fail("stack: the shapes {} and {} must be the same.", parts[0].shape(), part.shape());
    }
    part = expand_dims(part, axis);
  }
  return concat(expanded, axis);
}

Tensors split(const Tensor& x, int64_t count, int64_t axis) {
  if (count < 1 || count > kMostParts) fail("split makes from 1 to {} parts, not {}.", kMostParts, count);
  return split_into(x, std::vector(count, Shape::kUnknown), axis);
}

Tensors split(const Tensor& x, const std::vector<int64_t>& sizes, int64_t axis) {
  if (sizes.empty() || std::ranges::min(sizes) < -1 || std::ranges::count(sizes, -1) > 1) {
    fail("split needs sizes of which only one is -1, and none is lower; these are {}.", sizes);
  }
  return split_into(x, sizes, axis);
}

Tensors unstack(const Tensor& x, int64_t axis) {
  const int64_t count = x.shape()[static_axis("unstack", x, axis)];
  if (count == Shape::kUnknown) fail("unstack: axis {} of shape {} needs a size. Use ensure_shape().", axis, x.shape());
  Tensors parts = count == 0 ? Tensors() : split(x, count, axis);
  for (Tensor& part : parts) part = squeeze(part, axis);
  return parts;
}

Tensor slice(const Tensor& x, int64_t axis, int64_t first, int64_t count) {
  return make_op(kSlice, {x}, {{"axis", int64_t{static_axis("slice", x, axis)}}, {"first", first}, {"count", count}});
}

OpList concat_ops() { return {&kSliceGrad, &kSplitLike, &kSplit, &kConcat, &kSlice}; }

}  // namespace reckon
