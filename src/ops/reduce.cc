// Sums over axes and over lists.
#include <numeric>

#include "base/thread_pool.h"
#include "kernels/matmul.h"
#include "kernels/tiles.h"
#include "ops/aten_kernels.h"
#include "ops/broadcast.h"
#include "ops/defs.h"
#include "ops/elementwise.h"
#include "ops/families.h"
#include "ops/reduction.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"

namespace reckon {
namespace {

// If the summed axes lie together, the elements are [outer, summed, inner]. This is `inner`, or else 0.
int64_t size_within(const Shape& shape, AxisSet axes) {
  int64_t inner = 1;
  int axis = shape.rank() - 1;
  for (; axis >= 0 && (!axes[axis] || shape[axis] == 1); --axis) inner *= shape[axis];
  while (axis >= 0 && (axes[axis] || shape[axis] == 1)) --axis;
  for (; axis >= 0; --axis) {
    if (axes[axis] && shape[axis] != 1) return 0;
  }
  return inner;
}

void sum_middle(const Value& x, int64_t inner, Value& out) {
  constexpr int64_t kTermsPerTask = 1 << 15;
  const int64_t outer = out.size() / inner, summed = x.size() / out.size(), block = summed * inner;
  const int64_t per_task = 1 + kTermsPerTask / (1 + block);
  const float* terms = x.data<float>().data();
  float* sums = out.mutable_data<float>().data();
  parallel_for((outer + per_task - 1) / per_task, [&](int64_t task) {
    const int64_t first = task * per_task, count = std::min(per_task, outer - first);
    if (inner == 1) {
      return tile_kernel(kernels::TileOp::kSumRows)(
          {.x = {terms + first * block}, .out = sums + first, .rows = count, .cols = summed});
    }
    for (int64_t i = first; i < first + count; ++i) {
      kernels::sum_rows({terms + i * block, summed, inner}, sums + i * inner);
    }
  });
}

// Sums `x` over `axes` into `out`, which has the right number of elements.
void sum_over(const Value& x, AxisSet axes, Value& out) {
  if (x.size() == out.size() && x.size() > 0) {
    out.copy_elements(0, x, 0, x.size());
  } else if (x.dtype() == DType::kFloat32 && out.size() == 1) {
    const auto terms = x.data<float>();
    out.mutable_data<float>()[0] = static_cast<float>(std::accumulate(terms.begin(), terms.end(), 0.0));
  } else if (const int64_t inner = size_within(x.shape(), axes);
             x.dtype() == DType::kFloat32 && out.size() > 0 && inner > 0) {
    sum_middle(x, inner, out);
  } else if (out.size() > 0) {
    std::vector<int64_t> dims;
    for (int axis = 0; axis < x.shape().rank(); ++axis) {
      if (axes[axis]) dims.push_back(axis);
    }
    copy_from_aten(as_aten(x).sum(dims).reshape(as_aten(out).sizes()), out);
  }
}

const OpDef kSum{
    .name = "Sum",
    .infer =
        [](const Node& node) {
          expect_number(node, 0);
          return infer_reduction(node);
        },
    .kernel =
        [](KernelArgs& args) {
          const Value& x = args.input(0);
          const AxisSet axes = reduced_axes(args.node(), x.shape().rank());
          sum_over(x, axes, args.output(0, reduced_shape(x.shape(), axes, args.attrs().get<bool>("keepdims"))));
        },
    .gradient =
        [](const GradArgs& args) {
          return Tensors{broadcast_like(with_kept_axes(args, args.upstream()), args.input(0))};
        },
};

const OpDef kSumLike{
    .name = "SumLike",
    .infer = [](const Node& node) { return Types{{node.dtype(0), node.shape(1)}}; },
    .kernel =
        [](KernelArgs& args) {
          const Value& x = args.input(0);
          const Shape& shape = args.input(1).shape();
          expect_broadcasts_to(args.node(), shape, x.shape());
          if (x.size() == args.input(1).size()) return args.forward(0, x).reshape(shape);
          AxisSet axes;
          const int added = x.shape().rank() - shape.rank();
          for (int axis = 0; axis < x.shape().rank(); ++axis) axes[axis] = axis < added || shape[axis - added] == 1;
          sum_over(x, axes, args.output(0, shape));
        },
    .gradient = [](const GradArgs& args) { return Tensors{broadcast_like(args.upstream(), args.input(0))}; },
};

Shape last_axis_of(const Node& node, const Shape& shape) {
  if (shape.rank() == 0) node.reject("it needs a tensor of rank 1 or more.");
  return {shape.back()};
}

const OpDef kBiasAddGrad{
    .name = "BiasAddGrad",
    .infer = [](const Node& node) { return Types{{node.dtype(0), last_axis_of(node, node.shape(0))}}; },
    .kernel =
        [](KernelArgs& args) {
          const Value& x = args.input(0);
          Value& out = args.output(0, last_axis_of(args.node(), x.shape()));
          sum_over(x, (1U << (x.shape().rank() - 1)) - 1, out);
        },
    .gradient = [](const GradArgs& args) { return Tensors{broadcast_like(args.upstream(), args.input(0))}; },
};

const OpDef kZeroFraction{
    .name = "ZeroFraction",
    .infer =
        [](const Node& node) {
          for (size_t i = 0; i < node.inputs.size(); ++i) expect_dtype(node, i, DType::kFloat32);
          return Types{{DType::kFloat32, {}}};
        },
    .kernel =
        [](KernelArgs& args) {
          int64_t zeros = 0, all = 0;
          for (size_t i = 0; i < args.num_inputs(); ++i) {
            zeros += std::ranges::count(args.input(i).data<float>(), 0.0F);
            all += args.input(i).size();
          }
          args.output(0, {}).mutable_data<float>()[0] = static_cast<float>(zeros) / static_cast<float>(all);
        },
};

}  // namespace

const OpDef kAddN{
    .name = "AddN",
    .infer =
        [](const Node& node) {
          expect_number(node, 0);
          Shape shape = node.shape(0);
          for (size_t i = 1; i < node.inputs.size(); ++i) {
            expect_same_dtype(node, 0, i);
            shape = merge_shapes(node, shape, node.shape(i));
          }
          return Types{{node.dtype(0), shape}};
        },
    .kernel =
        [](KernelArgs& args) {
          Value& out = args.output(0, args.input(0).shape());
          out.copy_elements(0, args.input(0), 0, out.size());
          for (size_t i = 1; i < args.num_inputs(); ++i) {
            merge_shapes(args.node(), out.shape(), args.input(i).shape());
            visit_type(out.dtype(), [&]<class T>(T) {
              std::ranges::transform(out.data<T>(), args.input(i).data<T>(), out.mutable_data<T>().begin(),
                                     wrapping(std::plus()));
            });
          }
        },
    .gradient = [](const GradArgs& args) { return Tensors(args.node().inputs.size(), args.upstream()); },
};

Tensor add_n(const Tensors& terms) {
  if (terms.empty()) fail("add_n needs at least one tensor.");
  return terms.size() == 1 ? terms[0] : make_op(kAddN, terms);
}

Tensor reduce_sum(const Tensor& x, const ReduceOptions& options) { return make_reduction(kSum, x, options); }

Tensor reduce_mean(const Tensor& x, const ReduceOptions& options) {
  if (!is_floating(x.dtype())) fail("reduce_mean needs floats, not {}. Use cast().", x.dtype());
  const Tensor sum = reduce_sum(x, options);
  return sum / (cast(size(x), x.dtype()) / cast(size(sum), x.dtype()));
}

Tensor zero_fraction(const Tensors& tensors) { return make_op(kZeroFraction, tensors); }

Tensor sum_like(const Tensor& x, const Tensor& like) {
  return like.shape().is_fully_defined() && x.shape() == like.shape() ? x : make_op(kSumLike, {x, like});
}

Tensor bias_gradient(const Tensor& upstream) { return make_op(kBiasAddGrad, {upstream}); }

OpList reduce_ops() { return {&kSum, &kSumLike, &kBiasAddGrad, &kZeroFraction, &kAddN}; }

}  // namespace reckon
