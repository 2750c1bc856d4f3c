// Joining tensors along an axis, and cutting them apart.
#include "ops/checks.h"
#include "ops/defs.h"
#include "reckon/ops/array.h"

namespace reckon {
namespace {

int axis_of(const Node& node) { return static_cast<int>(node.attrs.get<int64_t>("axis")); }

int64_t static_axis(std::string_view op, const Tensor& x, int64_t axis) {
  const int rank = x.shape().rank();
  if (rank == Shape::kUnknown) fail("{} needs a tensor of known rank. Use reshape() to give it one.", op);
  if (axis < -rank || axis >= rank) fail("{}: a tensor of shape {} has no axis {}.", op, x.shape(), axis);
  return axis < 0 ? axis + rank : axis;
}

template <class ShapeOf>
Shape joined_shape(const Node& node, const ShapeOf& shape_of) {
  const int axis = axis_of(node);
  Shape others = shape_of(0).with(axis, Shape::kUnknown);
  int64_t total = 0;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const Shape& shape = shape_of(i);
    if (!shape.is_compatible_with(others)) {
      node.reject("the shapes {} and {} must be the same outside axis {}.", shape_of(0), shape, axis);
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
  for (int64_t row = 0, filled = 0; row < rows; ++row) {
    for (size_t i = 0; i < args.num_inputs(); ++i) {
      const int64_t width = args.input(i).size() / rows;
      out.copy_elements(filled, args.input(i), row * width, width);
      filled += width;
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
          std::ranges::fill(out.mutable_bytes(), std::byte{0});
          copy_range(args.node(), args.input(0), 0, out, args.attrs().get<int64_t>("first"),
                     args.attrs().get<int64_t>("count"));
        },
    .gradient = [](const GradArgs& args) { return Tensors{make_op(kSlice, {args.upstream()}, args.attrs())}; },
};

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
          int64_t first = 0;
          for (size_t i = 1; i < args.num_inputs(); ++i) {
            const Shape& shape = args.input(i).shape();
            const int64_t count = shape[axis_of(args.node())];
            copy_range(args.node(), args.input(0), first, args.output(i - 1, shape), 0, count);
            first += count;
          }
        },
    .gradient =
        [](const GradArgs& args) {
          Tensors parts;
          for (int i = 0; i < std::ssize(args.node().types); ++i) {
            parts.push_back(args.upstream(i).defined() ? args.upstream(i) : zeros_like(args.output(i)));
          }
          return Tensors{concat(parts, axis_of(args.node()))};
        },
};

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

Tensor slice(const Tensor& x, int64_t axis, int64_t first, int64_t count) {
  return make_op(kSlice, {x}, {{"axis", static_axis("slice", x, axis)}, {"first", first}, {"count", count}});
}

}  // namespace reckon
