// Ops that make a tensor of some shape, change a shape or report one. None looks at the elements.
#include <algorithm>

#include "ops/checks.h"
#include "ops/defs.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

void pass_on(KernelArgs& args) { args.forward(0, args.input(0)); }

const OpDef kIdentity{.name = "Identity", .infer = same_as_input, .kernel = pass_on, .gradient = pass_gradient};

const OpDef kStopGradient{.name = "StopGradient", .infer = same_as_input, .kernel = pass_on, .gradient = zero_gradient};

const OpDef kFill{
    .name = "Fill",
    .infer =
        [](const Node& node) {
          const auto& shape = node.attrs.get<Shape>("shape");
          expect_number(node, 0);
          expect_rank(node, node.shape(0), 0);
          if (!shape.is_fully_defined()) node.reject("the shape {} must be fully known. Use broadcast_like().", shape);
          return Types{{node.dtype(0), shape}};
        },
    .kernel =
        [](KernelArgs& args) {
          expect_rank(args.node(), args.input(0).shape(), 0);
          Value& out = args.output(0, args.attrs().get<Shape>("shape"));
          visit_type(out.dtype(),
                     [&]<class T>(T) { std::ranges::fill(out.mutable_data<T>(), args.input(0).number<T>()); });
        },
    .gradient = [](const GradArgs& args) { return Tensors{reduce_sum(args.upstream())}; },
};

Shape reshaped(const Node& node, const Shape& from) {
  const auto& to = node.attrs.get<Shape>("shape");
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

const OpDef kReshape = view_op("Reshape", reshaped);
const OpDef kExpandDims = view_op("ExpandDims", expanded);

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

}  // namespace

Tensor fill(const Shape& shape, const Tensor& value) { return make_op(kFill, {value}, {{"shape", shape}}); }
Tensor zeros(const Shape& shape, DType dtype) { return fill(shape, cast(0, dtype)); }
Tensor ones(const Shape& shape, DType dtype) { return fill(shape, cast(1, dtype)); }
Tensor zeros_like(const Tensor& x) { return broadcast_like(cast(0, x.dtype()), x); }
Tensor ones_like(const Tensor& x) { return broadcast_like(cast(1, x.dtype()), x); }

Tensor identity(const Tensor& x, std::string_view name) { return {make_node(kIdentity, {x}, {}, {}, name), 0}; }
Tensor stop_gradient(const Tensor& x) { return make_op(kStopGradient, {x}); }

Tensor reshape(const Tensor& x, const Shape& shape) {
  const bool changes_nothing =
      x.shape() == shape && shape.has_rank() && std::ranges::count(shape.dims(), Shape::kUnknown) <= 1;
  return changes_nothing ? x : make_op(kReshape, {x}, {{"shape", shape}});
}

Tensor reshape_like(const Tensor& x, const Tensor& like) {
  return like.shape().is_fully_defined() ? reshape(x, like.shape()) : make_op(kReshapeLike, {x, like});
}

Tensor expand_dims(const Tensor& x, int64_t axis) { return make_op(kExpandDims, {x}, {{"axis", axis}}); }

Tensor size(const Tensor& x) {
  return x.shape().is_fully_defined() ? to_tensor(Value::scalar(x.shape().num_elements())) : make_op(kSize, {x});
}

Tensor dimension(const Tensor& x, int64_t axis) { return make_op(kSize, {x}, {{"axis", axis}}); }

}  // namespace reckon
