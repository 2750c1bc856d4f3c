// Broadcasting, and the ops that make a tensor by repeating or counting.
#include "ops/broadcast.h"

#include <algorithm>
#include <cmath>

#include "ops/elementwise.h"
#include "ops/families.h"
#include "ops/sizes.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

Types infer_broadcast(const Node& node, const Shape& whole) {
  expect_value(node, 0);
  expect_broadcasts_to(node, node.shape(0), whole);
  return {{node.dtype(0), whole}};
}

void broadcast_into(KernelArgs& args, const Shape& whole) {
  const Value& x = args.input(0);
  expect_broadcasts_to(args.node(), x.shape(), whole);
  Value& out = args.output(0, whole);
  for_each_broadcast_run(
      out, {&x}, [&](const StridedRun& run) { copy_run(x, run.first[0], run.step[0], run.count, out, run.at); });
}

Tensors sum_gradient(const GradArgs& args) { return {sum_like(args.upstream(), args.input(0))}; }

const OpDef kBroadcastLike{
    .name = "BroadcastLike",
    .infer = [](const Node& node) { return infer_broadcast(node, node.shape(1)); },
    .kernel = [](KernelArgs& args) { broadcast_into(args, args.input(1).shape()); },
    .gradient = sum_gradient,
};

// (x, sizes), with what is known of them in the attribute "shape".
OpDef repeating_op(std::string_view name) {
  return {
      .name = name,
      .infer = [](const Node& node) { return infer_broadcast(node, node.attrs.get<Shape>("shape")); },
      .kernel =
          [](KernelArgs& args) {
            broadcast_into(args, as_declared(args.node(), sizes_in(args.node(), args.input(1))));
          },
      .gradient = sum_gradient,
  };
}

const OpDef kBroadcastTo = repeating_op("BroadcastTo");
const OpDef kFill = repeating_op("Fill");

int64_t range_length(const Node& node, const Value& start, const Value& limit, const Value& delta) {
  for (const Value* scalar : {&start, &limit, &delta}) expect_rank(node, scalar->shape(), 0);
  // A long double holds every int64. Floats are divided in their own precision, in which 0.1 goes into 1 ten times.
  long double count = 0;
  Numbers::visit(start.dtype(), [&]<class T>(T) {
    using Real = std::conditional_t<std::floating_point<T>, T, long double>;
    count = (limit.number<Real>() - start.number<Real>()) / delta.number<Real>();
  });
  if (!(count >= 0 && count < 0x1p62)) node.reject("steps of {} do not lead from {} to {}.", delta, start, limit);
  return static_cast<int64_t>(std::ceil(count));
}

const OpDef kRange{
    .name = "Range",
    .infer =
        [](const Node& node) {
          expect_number(node, 0);
          for (size_t i = 0; i < 3; ++i) {
            expect_same_dtype(node, 0, i);
            expect_rank(node, node.shape(i), 0);
          }
          const Tensors& bounds = node.inputs;
          if (!std::ranges::all_of(bounds, &Tensor::has_value)) return Types{{node.dtype(0), {Shape::kUnknown}}};
          return Types{
              {node.dtype(0), {range_length(node, value_of(bounds[0]), value_of(bounds[1]), value_of(bounds[2]))}}};
        },
    .kernel =
        [](KernelArgs& args) {
          Value& out = args.output(0, {range_length(args.node(), args.input(0), args.input(1), args.input(2))});
          Numbers::visit(out.dtype(), [&]<class T>(T) {
            const T start = args.input(0).number<T>(), delta = args.input(2).number<T>();
            for (int64_t i = 0; i < out.size(); ++i) {
              out.mutable_data<T>()[i] =
                  wrapping(std::plus())(start, wrapping(std::multiplies())(static_cast<T>(i), delta));
            }
          });
        },
};

Tensor one_of(DType dtype) {
  if (!is_number(dtype) && dtype != DType::kBool) fail("There is no 1 of {}. Use fill().", dtype);
  return to_tensor(visit_type(dtype, []<class T>(T) { return Value::scalar(T{1}); }));
}

}  // namespace

Tensors same_type(const Tensor& x, const Tensor& y) {
  if (is_literal(x) && (!is_literal(y) || is_floating(y.dtype()))) return {adapt_literal(x, y.dtype()), y};
  return {x, adapt_literal(y, x.dtype())};
}

Tensors same_type(Tensors operands) {
  const auto weight = [](const Tensor& x) { return std::pair(!is_literal(x), x.dtype()); };
  const DType dtype = std::ranges::max(operands, {}, weight).dtype();
  for (Tensor& operand : operands) operand = adapt_literal(operand, dtype);
  return operands;
}

Types broadcast_numbers(const Node& node) {
  expect_number(node, 0);
  expect_same_dtype(node, 0, 1);
  return {{node.dtype(0), broadcast_shapes(node, node.shape(0), node.shape(1))}};
}

void expect_value(const Node& node, size_t input) {
  if (node.dtype(input) == DType::kVoid) node.reject("it needs a tensor with a value.");
}

void expect_broadcasts_to(const Node& node, const Shape& part, const Shape& whole) {
  if (!part.has_rank() || !whole.has_rank()) return;
  const auto fits = [](int64_t from, int64_t to) { return from == to || from == 1 || std::min(from, to) < 0; };
  if (part.rank() > whole.rank() || !std::ranges::equal(part.dims(), whole.dims().last(part.rank()), fits)) {
    node.reject("the shape {} does not broadcast to {}.", part, whole);
  }
}

Tensor broadcast_like(const Tensor& x, const Tensor& like) {
  return like.shape().is_fully_defined() && x.shape() == like.shape() ? x : make_op(kBroadcastLike, {x, like});
}

Tensor broadcast_to(const Tensor& x, const Sizes& shape) {
  return make_op(kBroadcastTo, {x, closed_sizes("broadcast_to", shape)}, {{"shape", shape.known()}});
}

Tensor fill(const Sizes& shape, const Tensor& value) {
  if (value.shape().rank() > 0) fail("fill needs a scalar, not shape {}. Use broadcast_to().", value.shape());
  return make_op(kFill, {value, closed_sizes("fill", shape)}, {{"shape", shape.known()}});
}

Tensor zeros(const Sizes& shape, DType dtype) { return fill(shape, zero_of(dtype)); }
Tensor ones(const Sizes& shape, DType dtype) { return fill(shape, one_of(dtype)); }
Tensor zeros_like(const Tensor& x) { return broadcast_like(zero_of(x.dtype()), x); }
Tensor ones_like(const Tensor& x) { return broadcast_like(one_of(x.dtype()), x); }

Tensor tile(const Tensor& x, const Sizes& multiples) {
  const int rank = known_rank("tile", x);
  closed_sizes("tile", multiples);
  if (multiples.known().rank() != rank) {
    fail("tile needs a multiple for each axis of shape {}, not {}.", x.shape(), multiples.known());
  }
  Tensor result = x;
  for (int axis = 0; axis < rank; ++axis) {
    if (multiples.known()[axis] == 1) continue;
    Tensors sizes = dimensions(result);
    sizes.insert(sizes.begin() + axis, multiples[axis]);
    result = merge_axes(broadcast_to(expand_dims(result, axis), sizes), axis, 2);
  }
  return result;
}

Tensor range(const Tensor& limit) { return range(0, limit); }

Tensor range(const Tensor& start, const Tensor& limit, const Tensor& delta) {
  return make_op(kRange, same_type({folded(start), folded(limit), folded(delta)}));
}

Tensor one_hot(const Tensor& indices, const Tensor& depth, const OneHotOptions& options) {
  if (!is_integer(indices.dtype())) fail("one_hot needs integer indices, not {}. Use cast().", indices.dtype());
  Tensors given;
  for (const Tensor& value : {options.on_value, options.off_value}) {
    if (value.defined()) given.push_back(value);
  }
  const DType dtype = options.dtype.value_or(given.empty() ? DType::kFloat32 : same_type(given)[0].dtype());
  const Tensor on = options.on_value.defined() ? adapt_literal(options.on_value, dtype) : one_of(dtype);
  const Tensor off = options.off_value.defined() ? adapt_literal(options.off_value, dtype) : zero_of(dtype);
  if (on.dtype() != dtype || off.dtype() != dtype || on.shape().rank() > 0 || off.shape().rank() > 0) {
    fail("one_hot: on_value and off_value must be scalars of {}, not {} {} and {} {}.", dtype, on.dtype(), on.shape(),
         off.dtype(), off.shape());
  }

  const Tensor ids = expand_dims(as_indices(indices), options.axis);
  const int64_t axes_after = options.axis < 0 ? -options.axis - 1 : known_rank("one_hot", indices) - options.axis;
  Tensor classes = range(checked_size("one_hot", depth));
  for (int64_t i = 0; i < axes_after; ++i) classes = expand_dims(classes, 1);
  return where(equal(ids, classes), on, off);
}

Tensor sequence_mask(const Tensor& lengths, const Tensor& maxlen, DType dtype) {
  if (!is_integer(lengths.dtype())) fail("sequence_mask needs integer lengths, not {}. Use cast().", lengths.dtype());
  const Tensor counts = as_indices(lengths);
  const Tensor width = maxlen.defined() ? checked_size("sequence_mask", maxlen) : maximum(reduce_max(counts), 0);
  return cast(less(range(width), expand_dims(counts, -1)), dtype);
}

OpList broadcast_ops() { return {&kBroadcastLike, &kBroadcastTo, &kFill, &kRange}; }

}  // namespace reckon
