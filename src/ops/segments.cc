#include "reckon/ops/segments.h"

#include <limits>
#include <utility>

#include "ops/elementwise.h"
#include "ops/families.h"
#include "ops/sizes.h"
#include "ops/sparse.h"
#include "reckon/ops/array.h"

namespace reckon {
namespace {

// (rows, ids, count), where the ids are a vector. Each result starts as start(T{}), and takes in its rows by `f`.
template <class Start, class F>
OpDef segment_op(std::string_view name, Start start, F f, Tensors (*gradient)(const GradArgs&)) {
  const auto kernel = [=](KernelArgs& args) {
    const Value& rows = args.input(0);
    const int64_t count = segment_count(args);
    expect_rank(args.node(), args.input(1).shape(), 1);
    const auto ids = checked_ids(args.node(), args.input(1), count);
    const int64_t width = rows.shape().slice(1).num_elements();
    merge_shapes(args.node(), rows.shape().slice(0, 1), args.input(1).shape());
    Value& out = args.output(0, rows.shape().with(0, count));
    Numbers::visit(rows.dtype(), [&]<class T>(T) {
      std::ranges::fill(out.mutable_data<T>(), start(T{}));
      for (int64_t i = 0; i < std::ssize(ids); ++i) {
        const auto results = out.mutable_data<T>().subspan(ids[i] * width, width);
        std::ranges::transform(results, rows.data<T>().subspan(i * width, width), results.begin(), f);
      }
    });
  };
  const auto infer = [](const Node& node) { return kSumByIndex.infer(node); };
  return {.name = name, .infer = infer, .kernel = kernel, .gradient = gradient};
}

// For each row, the sum over its segment.
Tensor segment_totals(const GradArgs& args, const Tensor& rows) {
  return gather(sum_by_index(rows, args.input(1), args.input(2)), args.input(1));
}

Tensors share_within_segments(const GradArgs& args) {
  const Tensor &rows = args.input(0), &ids = args.input(1);
  const Tensor wins = cast(equal(rows, gather(args.output(), ids)), rows.dtype());
  return {gather(args.upstream(), ids) * divide_no_nan(wins, segment_totals(args, wins))};
}

// An element's slope is the product of the others, which is 0 if one of them is.
Tensors others_within_segments(const GradArgs& args) {
  const Tensor &rows = args.input(0), &ids = args.input(1);
  const Tensor is_zero = cast(equal(rows, 0), rows.dtype()), nonzero = rows + is_zero;
  const Tensor products = gather(make_op(*args.node().op, {nonzero, ids, args.input(2)}), ids);
  return {gather(args.upstream(), ids) * where(equal(segment_totals(args, is_zero), is_zero), products / nonzero, 0)};
}

const OpDef kSegmentMax = segment_op(
    "UnsortedSegmentMax", []<class T>(T) { return std::numeric_limits<T>::lowest(); }, kLargerOf,
    share_within_segments);
const OpDef kSegmentMin = segment_op(
    "UnsortedSegmentMin", []<class T>(T) { return std::numeric_limits<T>::max(); }, kSmallerOf, share_within_segments);
const OpDef kSegmentProd = segment_op(
    "UnsortedSegmentProd", []<class T>(T) { return T{1}; }, wrapping(std::multiplies()), others_within_segments);

Tensor reduce_segments(const OpDef& op, const Tensor& data, const Tensor& segment_ids, const Tensor& num_segments) {
  const Tensor ids = as_indices(segment_ids), kept = greater_equal(ids, 0);
  return make_op(op, {boolean_mask(data, kept), boolean_mask(ids, kept), checked_size(op.name, num_segments)});
}

CumsumOptions cumprod_options(const Attrs& attrs) {
  return {attrs.get<int64_t>("axis"), attrs.get<bool>("exclusive"), attrs.get<bool>("reverse")};
}

void multiply_along(KernelArgs& args) {
  const Value& x = args.input(0);
  const CumsumOptions options = cumprod_options(args.attrs());
  const int axis = resolve_axis(args.node(), options.axis, x.shape().rank());
  const int64_t length = x.shape()[axis], step = x.shape().slice(axis + 1).num_elements();
  Value& out = args.output(0, x.shape());
  Numbers::visit(x.dtype(), [&]<class T>(T) {
    for (int64_t line = 0; line * length < x.size(); ++line) {
      T product = 1;
      for (int64_t i = 0; i < length; ++i) {
        const int64_t at = (line / step * length + (options.reverse ? length - 1 - i : i)) * step + line % step;
        const T before = std::exchange(product, wrapping(std::multiplies())(product, x.data<T>()[at]));
        out.mutable_data<T>()[at] = options.exclusive ? before : product;
      }
    }
  });
}

const OpDef kCumprod{
    .name = "Cumprod",
    .infer =
        [](const Node& node) {
          expect_number(node, 0);
          if (node.shape(0).has_rank()) resolve_axis(node, node.attrs.get<int64_t>("axis"), node.shape(0).rank());
          return same_as_input(node);
        },
    .kernel = multiply_along,
    .gradient =
        [](const GradArgs& args) {
          const auto [axis, exclusive, backward] = cumprod_options(args.attrs());
          const Tensor later = cumsum(args.output() * args.upstream(), {axis, exclusive, !backward});
          return Tensors{divide_no_nan(later, args.input(0))};
        },
};

}  // namespace

Tensor unsorted_segment_max(const Tensor& data, const Tensor& segment_ids, const Tensor& num_segments) {
  return reduce_segments(kSegmentMax, data, segment_ids, num_segments);
}

Tensor unsorted_segment_min(const Tensor& data, const Tensor& segment_ids, const Tensor& num_segments) {
  return reduce_segments(kSegmentMin, data, segment_ids, num_segments);
}

Tensor unsorted_segment_prod(const Tensor& data, const Tensor& segment_ids, const Tensor& num_segments) {
  return reduce_segments(kSegmentProd, data, segment_ids, num_segments);
}

Tensor cumprod(const Tensor& x, const CumsumOptions& options) {
  return make_op(kCumprod, {x},
                 {{"axis", options.axis}, {"exclusive", options.exclusive}, {"reverse", options.reverse}});
}

OpList segments_ops() { return {&kSegmentMax, &kSegmentMin, &kSegmentProd, &kCumprod}; }

}  // namespace reckon
