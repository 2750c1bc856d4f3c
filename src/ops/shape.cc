// Ops that change a shape or report one. None looks at the elements.
#include <algorithm>
#include <bitset>

#include "ops/checks.h"
#include "ops/defs.h"
#include "ops/families.h"
#include "ops/sizes.h"
#include "reckon/ops/array.h"

namespace reckon {
namespace {

void pass_on(KernelArgs& args) { args.forward(0, args.input(0)); }

const OpDef kIdentity{.name = "Identity", .infer = same_as_input, .kernel = pass_on, .gradient = pass_gradient};

const OpDef kStopGradient{.name = "StopGradient", .infer = same_as_input, .kernel = pass_on, .gradient = zero_gradient};

Shape reshaped(const Node& node, const Shape& from, const Shape& to) {
  const auto open = std::ranges::find(to.dims(), Shape::kUnknown) - to.dims().begin();
  const bool has_open = open < to.rank();
  const int64_t given = (has_open ? to.with(static_cast<int>(open), 1) : to).num_elements();
  if (given == Shape::kUnknown) node.reject("the new shape {} may leave only one size open.", to);
  const int64_t count = from.num_elements();
  if (count == Shape::kUnknown) return to;
  if (has_open ? given == 0 || count % given != 0 : count != given) {
    node.reject("a tensor of shape {} cannot take the shape {}.", from, to);
  }
  return has_open ? to.with(static_cast<int>(open), count / given) : to;
}

Shape expanded(const Node& node, const Shape& shape) {
  if (!shape.has_rank()) return shape;
  const int axis = resolve_axis(node, node.attrs.get<int64_t>("axis"), shape.rank() + 1);
  return shape.slice(0, axis).concatenate({1}).concatenate(shape.slice(axis));
}

Shape squeezed(const Node& node, const Shape& shape) {
  const auto& listed = node.attrs.get<std::vector<int64_t>>("axis");
  if (!shape.has_rank() || (listed.empty() && !shape.is_fully_defined())) return Shape::unknown_rank();
  std::bitset<Shape::kMaxRank> dropped;
  for (const int64_t axis : listed) dropped.set(resolve_axis(node, axis, shape.rank()));
  Shape result;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (listed.empty() ? shape[axis] != 1 : !dropped[axis]) {
      result.push_back(shape[axis]);
    } else if (shape[axis] != 1 && shape[axis] != Shape::kUnknown) {
      node.reject("axis {} of shape {} does not have size 1.", axis, shape);
    }
  }
  return result;
}

Shape ensured(const Node& node, const Shape& shape) {
  const auto& expected = node.attrs.get<Shape>("shape");
  if (!shape.is_compatible_with(expected)) node.reject("the tensor has shape {}, not {}.", shape, expected);
  return merge_shapes(node, shape, expected);
}

Shape merged(const Node& node, const Shape& shape) {
  const int first = axes_in(node, "first"), end = first + axes_in(node, "count");
  if (shape.has_rank() && end > shape.rank()) node.reject("a tensor of shape {} has no axis {}.", shape, end - 1);
  return shape.slice(0, first).concatenate({shape.slice(first, end).num_elements()}).concatenate(shape.slice(end));
}

Tensors restore_shape(const GradArgs& args) { return {reshape_like(args.upstream(), args.input(0))}; }

OpDef view_op(std::string_view name, Shape (*rule)(const Node&, const Shape&)) {
  return {
      .name = name,
      .infer = [=](const Node& node) { return Types{{node.dtype(0), rule(node, node.shape(0))}}; },
      .kernel =
          [=](KernelArgs& args) { args.forward(0, args.input(0)).reshape(rule(args.node(), args.input(0).shape())); },
      .gradient = restore_shape,
  };
}

const OpDef kReshape = view_op("Reshape", [](const Node& node, const Shape& from) {
  return reshaped(node, from, node.attrs.get<Shape>("shape"));
});
const OpDef kExpandDims = view_op("ExpandDims", expanded);
const OpDef kSqueeze = view_op("Squeeze", squeezed);
const OpDef kEnsureShape = view_op("EnsureShape", ensured);
const OpDef kMergeAxes = view_op("MergeAxes", merged);

// (x, sizes), with what is known of the result in the attribute "shape".
const OpDef kDynamicReshape{
    .name = "DynamicReshape",
    .infer = [](const Node& node) { return Types{{node.dtype(0), node.attrs.get<Shape>("shape")}}; },
    .kernel =
        [](KernelArgs& args) {
          const Shape shape = reshaped(args.node(), args.input(0).shape(), sizes_in(args.node(), args.input(1), -1));
          args.forward(0, args.input(0)).reshape(as_declared(args.node(), shape));
        },
    .gradient = restore_shape,
};

const OpDef kReshapeLike{
    .name = "ReshapeLike",
    .infer = [](const Node& node) { return Types{{node.dtype(0), node.shape(1)}}; },
    .kernel =
        [](KernelArgs& args) {
          const Value &x = args.input(0), &like = args.input(1);
          if (x.size() != like.size()) {
            args.node().reject("a tensor of shape {} cannot take the shape {}.", x.shape(), like.shape());
          }
          args.forward(0, x).reshape(like.shape());
        },
    .gradient = restore_shape,
};

int64_t measure(const Node& node, const Shape& shape) {
  const auto* axis = node.attrs.find<int64_t>("axis");
  return axis && shape.has_rank() ? shape[resolve_axis(node, *axis, shape.rank())] : shape.num_elements();
}

// The size of the attribute "axis", or without one of the whole tensor.
const OpDef kSize{
    .name = "Size",
    .infer =
        [](const Node& node) {
          measure(node, node.shape(0));
          return Types{{DType::kInt64, {}}};
        },
    .kernel =
        [](KernelArgs& args) {
          args.output(0, {}).mutable_data<int64_t>()[0] = measure(args.node(), args.input(0).shape());
        },
};

// What is known of `x` in these sizes. In the usual {dimension(x, 0), -1}, that includes the open one.
Shape known_after_reshape(const Tensor& x, const Sizes& sizes) {
  Shape from = x.shape(), to = sizes.known();
  std::optional<int> open;
  for (int axis = 0; axis < to.rank() && from.has_rank(); ++axis) {
    if (to[axis] != Shape::kUnknown) continue;
    const Tensor size = sizes[axis];
    const Node& source = *size.node();
    if (size.has_value()) {
      if (open) fail("reshape may leave only one size open, not those of axes {} and {}.", *open, axis);
      open = axis;
    } else if (const auto* own = source.is(kSize) ? source.attrs.find<int64_t>("axis") : nullptr;
               own && id_of(source.inputs[0]) == id_of(x) && from[resolve_axis(source, *own, from.rank())] < 0) {
      from = from.with(resolve_axis(source, *own, from.rank()), 1);
    } else {
      return sizes.known();
    }
    to = to.with(axis, 1);
  }
  const int64_t count = from.num_elements(), given = to.num_elements();
  return open && count > 0 && given > 0 && count % given == 0 ? sizes.known().with(*open, count / given)
                                                              : sizes.known();
}

}  // namespace

const OpDef kShape{
    .name = "Shape",
    .infer = [](const Node& node) { return Types{{DType::kInt64, {node.shape(0).rank()}}}; },
    .kernel =
        [](KernelArgs& args) {
          const auto sizes = args.input(0).shape().dims();
          std::ranges::copy(sizes, args.output(0, {std::ssize(sizes)}).mutable_data<int64_t>().begin());
        },
};

Tensor identity(const Tensor& x, std::string_view name) { return {make_node(kIdentity, {x}, {}, {}, name), 0}; }
Tensor stop_gradient(const Tensor& x) { return make_op(kStopGradient, {x}); }

Tensor reshape(const Tensor& x, const Sizes& shape) {
  if (!shape.is_constant()) {
    return make_op(kDynamicReshape, {x, shape.vector()}, {{"shape", known_after_reshape(x, shape)}});
  }
  const Shape& to = shape.known();
  const bool changes_nothing = x.shape() == to && std::ranges::count(to.dims(), Shape::kUnknown) <= 1;
  return changes_nothing ? x : make_op(kReshape, {x}, {{"shape", to}});
}

Tensor reshape_like(const Tensor& x, const Tensor& like) {
  return like.shape().is_fully_defined() ? reshape(x, like.shape()) : make_op(kReshapeLike, {x, like});
}

Tensor expand_dims(const Tensor& x, int64_t axis) { return make_op(kExpandDims, {x}, {{"axis", axis}}); }

Tensor squeeze(const Tensor& x, const Axes& axis) { return make_op(kSqueeze, {x}, {{"axis", axis}}); }
Tensor ensure_shape(const Tensor& x, const Shape& shape) { return make_op(kEnsureShape, {x}, {{"shape", shape}}); }

Tensor merge_axes(const Tensor& x, int64_t first, int64_t count) {
  return count == 1 ? x : make_op(kMergeAxes, {x}, {{"first", first}, {"count", count}});
}

Tensor size(const Tensor& x) {
  return x.shape().is_fully_defined() ? to_tensor(Value::scalar(x.shape().num_elements())) : make_op(kSize, {x});
}

Tensor dimension(const Tensor& x, int64_t axis) {
  const int64_t known = x.shape().has_rank() ? x.shape()[static_axis("dimension", x, axis)] : Shape::kUnknown;
  return known != Shape::kUnknown ? to_tensor(Value::scalar(known)) : make_op(kSize, {x}, {{"axis", axis}});
}

Tensor shape(const Tensor& x) {
  return x.shape().is_fully_defined() ? Sizes(x.shape()).vector() : make_op(kShape, {x});
}
Tensor rank(const Tensor& x) { return size(shape(x)); }

OpList shape_ops() {
  return {&kIdentity,  &kStopGradient,   &kReshape,     &kExpandDims, &kSqueeze, &kEnsureShape,
          &kMergeAxes, &kDynamicReshape, &kReshapeLike, &kSize,       &kShape};
}

}  // namespace reckon
