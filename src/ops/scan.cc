// Ops that go along one axis: running sums, and finding the largest elements.
#include <cmath>
#include <numeric>

#include "ops/elementwise.h"
#include "ops/families.h"
#include "ops/reduction.h"
#include "ops/sizes.h"
#include "reckon/ops/array.h"

namespace reckon {
namespace {

int axis_in(const Node& node, const Shape& shape) {
  return resolve_axis(node, node.attrs.get<int64_t>("axis"), shape.rank());
}

// Calls visit(first, step) for each line of elements along `axis`, in order.
template <class Visit>
void for_each_line(const Shape& shape, int axis, const Visit& visit) {
  const int64_t blocks = shape.slice(0, axis).num_elements(), step = shape.slice(axis + 1).num_elements();
  for (int64_t block = 0; block < blocks; ++block) {
    for (int64_t i = 0; i < step; ++i) visit(block * shape[axis] * step + i, step);
  }
}

CumsumOptions cumsum_options(const Attrs& attrs) {
  return {attrs.get<int64_t>("axis"), attrs.get<bool>("exclusive"), attrs.get<bool>("reverse")};
}

void accumulate(KernelArgs& args) {
  const Value& x = args.input(0);
  const CumsumOptions options = cumsum_options(args.attrs());
  const int axis = axis_in(args.node(), x.shape());
  const int64_t length = x.shape()[axis];
  Value& out = args.output(0, x.shape());
  Numbers::visit(x.dtype(), [&]<class T>(T) {
    for_each_line(x.shape(), axis, [&](int64_t first, int64_t step) {
      T sum = 0;
      for (int64_t i = 0; i < length; ++i) {
        const int64_t at = first + (options.reverse ? length - 1 - i : i) * step;
        const T before = std::exchange(sum, wrapping(std::plus())(sum, x.data<T>()[at]));
        out.mutable_data<T>()[at] = options.exclusive ? before : sum;
      }
    });
  });
}

const OpDef kCumsum{
    .name = "Cumsum",
    .infer =
        [](const Node& node) {
          expect_number(node, 0);
          if (node.shape(0).has_rank()) axis_in(node, node.shape(0));
          return same_as_input(node);
        },
    .kernel = accumulate,
    .gradient =
        [](const GradArgs& args) {
          const auto [axis, exclusive, backward] = cumsum_options(args.attrs());
          return Tensors{cumsum(args.upstream(), {axis, exclusive, !backward})};
        },
};

Shape winners_shape(const Node& node, const Shape& shape) {
  if (!shape.has_rank()) return shape;
  const int axis = axis_in(node, shape);
  if (shape[axis] == 0) node.reject("axis {} of shape {} has no elements to choose from.", axis, shape);
  return reduced_shape(shape, 1U << axis, /*keepdims=*/false);
}

// NaN beats nothing, as in TF.
template <class Beats>
OpDef winner_op(std::string_view name, Beats beats) {
  const auto infer = [](const Node& node) {
    expect_number(node, 0);
    return Types{{DType::kInt64, winners_shape(node, node.shape(0))}};
  };
  const auto kernel = [beats](KernelArgs& args) {
    const Value& x = args.input(0);
    auto out = args.output(0, winners_shape(args.node(), x.shape())).mutable_data<int64_t>().begin();
    const int axis = axis_in(args.node(), x.shape());
    Numbers::visit(x.dtype(), [&]<class T>(T) {
      for_each_line(x.shape(), axis, [&](int64_t first, int64_t step) {
        const T* line = &x.data<T>()[first];
        int64_t best = 0;
        for (int64_t i = 1; i < x.shape()[axis]; ++i) {
          const T candidate = line[i * step], leader = line[best * step];
          if (beats(candidate, leader) || (std::isnan(leader) && !std::isnan(candidate))) best = i;
        }
        *out++ = best;
      });
    });
  };
  return {.name = name, .infer = infer, .kernel = kernel};
}

const OpDef kArgMax = winner_op("ArgMax", std::greater());
const OpDef kArgMin = winner_op("ArgMin", std::less());

Tensor find_winner(const OpDef& op, const Tensor& x, int64_t axis, DType output_type) {
  if (output_type != DType::kInt64 && output_type != DType::kInt32) {
    fail("{}: output_type must be int32 or int64, not {}.", op.name, output_type);
  }
  return cast(make_op(op, {x}, {{"axis", axis}}), output_type);
}

Shape top_shape(const Node& node, const Shape& shape) {
  const int64_t k = node.attrs.get<int64_t>("k");
  if (k < 0 || shape.rank() == 0 || (shape.back() != Shape::kUnknown && k > shape.back())) {
    node.reject("the last axis of shape {} does not have {} elements.", shape, k);
  }
  return shape.with(shape.rank() - 1, k);
}

void find_top(KernelArgs& args) {
  const Value& x = args.input(0);
  Value& out = args.output(0, top_shape(args.node(), x.shape()));
  const int64_t k = out.shape().back();
  auto& order = args.scratch<std::vector<int64_t>>();
  order.resize(out.size() > 0 ? x.shape().back() : 0);
  Numbers::visit(x.dtype(), [&]<class T>(T) {
    for (int64_t row = 0; row * k < out.size(); ++row) {
      const T* line = &x.data<T>()[row * x.shape().back()];
      // Sorting needs a total order, so NaN counts as the largest.
      const auto above = [](T a, T b) { return a > b || (std::isnan(a) && !std::isnan(b)); };
      std::iota(order.begin(), order.end(), 0);
      std::partial_sort(order.begin(), order.begin() + k, order.end(), [&](int64_t i, int64_t j) {
        return above(line[i], line[j]) || (i < j && !above(line[j], line[i]));
      });
      std::copy_n(order.begin(), k, &out.mutable_data<int64_t>()[row * k]);
    }
  });
}

// Only the indices.
const OpDef kTopK{
    .name = "TopKV2",
    .infer =
        [](const Node& node) {
          expect_number(node, 0);
          return Types{{DType::kInt64, top_shape(node, node.shape(0))}};
        },
    .kernel = find_top,
};

}  // namespace

Tensor cumsum(const Tensor& x, const CumsumOptions& options) {
  return make_op(kCumsum, {x},
                 {{"axis", options.axis}, {"exclusive", options.exclusive}, {"reverse", options.reverse}});
}

Tensor argmax(const Tensor& x, int64_t axis, const ArgMaxOptions& options) {
  return find_winner(kArgMax, x, axis, options.output_type);
}

Tensor argmin(const Tensor& x, int64_t axis, const ArgMaxOptions& options) {
  return find_winner(kArgMin, x, axis, options.output_type);
}

TopK top_k(const Tensor& x, int64_t k) {
  const Tensor indices = make_op(kTopK, {x}, {{"k", k}});
  return {gather(x, indices, {.axis = -1, .batch_dims = -1}), cast(indices, DType::kInt32)};
}

Tensor in_top_k(const Tensor& targets, const Tensor& predictions, int64_t k) {
  if (!is_integer(targets.dtype()) || !targets.shape().is_compatible_with({Shape::kUnknown}) ||
      !predictions.shape().is_compatible_with({targets.shape()[0], Shape::kUnknown})) {
    fail("in_top_k needs integer targets [batch] and predictions [batch, classes], not {} {} and {}.", targets.dtype(),
         targets.shape(), predictions.shape());
  }
  const Tensor wanted = as_indices(targets), ids = clip_by_value(wanted, 0, dimension(predictions, 1) - 1);
  const Tensor score = gather(predictions, expand_dims(ids, 1), {.batch_dims = 1});
  const Tensor better = reduce_sum(cast(greater(predictions, score), DType::kInt64), {.axis = 1});
  return logical_and(less(better, k), logical_and(equal(ids, wanted), reduce_all(is_finite(predictions), {.axis = 1})));
}

OpList scan_ops() { return {&kCumsum, &kArgMax, &kArgMin, &kTopK}; }

}  // namespace reckon
