// Reductions other than sums, which are in reduce.cc, and what is made of them.
#include "ops/reduction.h"

#include <cmath>
#include <limits>

#include "ops/defs.h"
#include "ops/elementwise.h"
#include "ops/families.h"
#include "reckon/ops/array.h"

namespace reckon {
namespace {

Shape kept_shape(const Node& node, const Shape& shape) {
  return shape.has_rank() ? reduced_shape(shape, reduced_axes(node, shape.rank()), /*keepdims=*/true) : shape;
}

// (reduced, the input that it was reduced from).
const OpDef kKeepDims{
    .name = "KeepDims",
    .infer = [](const Node& node) { return Types{{node.dtype(0), kept_shape(node, node.shape(1))}}; },
    .kernel =
        [](KernelArgs& args) {
          const Shape shape = kept_shape(args.node(), args.input(1).shape());
          if (shape.num_elements() != args.input(0).size()) {
            args.node().reject("a tensor of shape {} cannot take the shape {}.", args.input(0).shape(), shape);
          }
          args.forward(0, args.input(0)).reshape(shape);
        },
    .gradient = [](const GradArgs& args) { return Tensors{reshape_like(args.upstream(), args.input(0))}; },
};

// Each result starts as start(T{}), and takes in its elements by `f`, in order.
template <class Domain, class Start, class F>
OpDef folding_op(std::string_view name, Start start, F f, Tensors (*gradient)(const GradArgs&) = nullptr) {
  const auto infer = [](const Node& node) {
    std::same_as<Domain, Booleans> ? expect_dtype(node, 0, DType::kBool) : expect_number(node, 0);
    return infer_reduction(node);
  };
  const auto kernel = [=](KernelArgs& args) {
    const Value& x = args.input(0);
    const AxisSet axes = reduced_axes(args.node(), x.shape().rank());
    Value& out = args.output(0, reduced_shape(x.shape(), axes, args.attrs().get<bool>("keepdims")));
    const StridedView view = StridedView::broadcast(reduced_shape(x.shape(), axes, /*keepdims=*/true), x.shape());
    Domain::visit(x.dtype(), [&]<class T>(T) {
      const auto results = out.mutable_data<T>();
      const auto elements = x.data<T>();
      std::ranges::fill(results, start(T{}));
      for_each_run(x.shape(), {&view, 1}, [&](const StridedRun& run) {
        for (int64_t i = 0; i < run.count; ++i) {
          T& result = results[run.first[0] + i * run.step[0]];
          result = f(result, elements[run.at + i]);
        }
      });
    });
  };
  return {.name = name, .infer = infer, .kernel = kernel, .gradient = gradient};
}

ReduceOptions keeping_axes(const GradArgs& args) {
  return {args.attrs().get<std::vector<int64_t>>("axis"), /*keepdims=*/true};
}

Tensors share_among_winners(const GradArgs& args) {
  const Tensor& x = args.input(0);
  const Tensor wins = cast(equal(x, with_kept_axes(args, args.output())), x.dtype());
  return {with_kept_axes(args, args.upstream()) / reduce_sum(wins, keeping_axes(args)) * wins};
}

// An element's slope is the product of the others. Dividing the whole product by it fails for zeros, so they are
// counted.
Tensors product_of_others(const GradArgs& args) {
  const Tensor& x = args.input(0);
  const Tensor is_zero = cast(equal(x, 0), x.dtype()), nonzero = x + is_zero;
  const Tensor others_are_nonzero = equal(reduce_sum(is_zero, keeping_axes(args)), is_zero);
  return {with_kept_axes(args, args.upstream()) *
          where(others_are_nonzero, reduce_prod(nonzero, keeping_axes(args)) / nonzero, 0)};
}

template <class T>
using Limits = std::numeric_limits<T>;

const OpDef kMax = folding_op<Numbers>(
    "Max", []<class T>(T) -> T { return Limits<T>::has_infinity ? -Limits<T>::infinity() : Limits<T>::lowest(); },
    kLargerOf, share_among_winners);
const OpDef kMin = folding_op<Numbers>(
    "Min", []<class T>(T) -> T { return Limits<T>::has_infinity ? Limits<T>::infinity() : Limits<T>::max(); },
    kSmallerOf, share_among_winners);
const OpDef kProd =
    folding_op<Numbers>("Prod", []<class T>(T) { return T{1}; }, wrapping(std::multiplies()), product_of_others);
const OpDef kAllTrue = folding_op<Booleans>("All", [](bool) { return true; }, std::logical_and());
const OpDef kAnyTrue = folding_op<Booleans>("Any", [](bool) { return false; }, std::logical_or());

}  // namespace

AxisSet reduced_axes(const Node& node, int rank) {
  const auto& listed = node.attrs.get<std::vector<int64_t>>("axis");
  AxisSet axes = listed.empty() ? (1U << rank) - 1 : 0;
  for (const int64_t axis : listed) axes.set(resolve_axis(node, axis, rank));
  return axes;
}

Shape reduced_shape(const Shape& shape, AxisSet axes, bool keepdims) {
  Shape result;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (!axes[axis] || keepdims) result.push_back(axes[axis] ? 1 : shape[axis]);
  }
  return result;
}

Types infer_reduction(const Node& node) {
  const Shape& shape = node.shape(0);
  const bool keepdims = node.attrs.get<bool>("keepdims");
  if (shape.has_rank()) return {{node.dtype(0), reduced_shape(shape, reduced_axes(node, shape.rank()), keepdims)}};
  const bool is_total = !keepdims && node.attrs.get<std::vector<int64_t>>("axis").empty();
  return {{node.dtype(0), is_total ? Shape() : shape}};
}

Tensor make_reduction(const OpDef& op, const Tensor& x, const ReduceOptions& options) {
  return make_op(op, {x}, {{"axis", options.axis}, {"keepdims", options.keepdims.value}});
}

Tensor with_kept_axes(const GradArgs& args, const Tensor& reduced) {
  if (args.attrs().get<bool>("keepdims") || reduced.shape().rank() == 0) return reduced;
  return make_op(kKeepDims, {reduced, args.input(0)}, args.attrs());
}

Tensor reduce_max(const Tensor& x, const ReduceOptions& options) { return make_reduction(kMax, x, options); }
Tensor reduce_min(const Tensor& x, const ReduceOptions& options) { return make_reduction(kMin, x, options); }
Tensor reduce_prod(const Tensor& x, const ReduceOptions& options) { return make_reduction(kProd, x, options); }
Tensor reduce_all(const Tensor& x, const ReduceOptions& options) { return make_reduction(kAllTrue, x, options); }
Tensor reduce_any(const Tensor& x, const ReduceOptions& options) { return make_reduction(kAnyTrue, x, options); }

Tensor reduce_logsumexp(const Tensor& x, const ReduceOptions& options) {
  const Tensor largest = reduce_max(x, {options.axis, /*keepdims=*/true});
  const Tensor shift = stop_gradient(where(is_finite(largest), largest, 0));
  const Tensor rest = log(reduce_sum(exp(x - shift), options));
  return rest + reshape_like(shift, rest);
}

Tensor norm(const Tensor& x, const NormOptions& options) {
  if (!(options.ord > 0)) fail("norm: ord must be positive, not {}.", options.ord);
  const ReduceOptions over{options.axis, options.keepdims};
  if (options.ord == 2) return sqrt(reduce_sum(square(x), over));
  if (options.axis.size() > 1) fail<Unimplemented>("norm: over several axes, ord must be 2, not {}.", options.ord);
  if (options.ord == 1) return reduce_sum(abs(x), over);
  return std::isinf(options.ord) ? reduce_max(abs(x), over)
                                 : pow(reduce_sum(pow(abs(x), options.ord), over), 1 / options.ord);
}

Tensor l2_normalize(const Tensor& x, const L2NormalizeOptions& options) {
  return x * rsqrt(maximum(reduce_sum(square(x), {options.axis, /*keepdims=*/true}), options.epsilon));
}

OpList reduction_ops() { return {&kKeepDims, &kMax, &kMin, &kProd, &kAllTrue, &kAnyTrue}; }

}  // namespace reckon
