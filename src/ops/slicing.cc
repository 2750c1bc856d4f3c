// Ops that read a tensor in another order, or skip some of it.
#include "ops/slicing.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bitset>
#include <limits>

#include "ops/broadcast.h"
#include "ops/checks.h"
#include "ops/families.h"
#include "ops/sizes.h"
#include "reckon/ops/array.h"

namespace reckon {
namespace {

using WalkRule = Walk (*)(const Node&, const Shape&);

OpDef walking_op(std::string_view name, WalkRule rule, GradientFn gradient,
                 decltype(OpDef::prepare) prepare = nullptr) {
  return {
      .name = name,
      .prepare = prepare,
      .infer =
          [=](const Node& node) {
            expect_value(node, 0);
            return Types{{node.dtype(0), node.shape(0).has_rank() ? rule(node, node.shape(0)).shape : node.shape(0)}};
          },
      .kernel =
          [=](KernelArgs& args) {
            const Walk walk = rule(args.node(), args.input(0).shape());
            read_view(args.input(0), walk.view, args.output(0, walk.shape));
          },
      .gradient = std::move(gradient),
  };
}

const std::vector<int64_t>& axes_of(const Node& node) { return node.attrs.get<std::vector<int64_t>>("axes"); }

std::bitset<Shape::kMaxRank> distinct_axes(const Node& node, const Shape& shape) {
  std::bitset<Shape::kMaxRank> axes;
  for (const int64_t axis : axes_of(node)) axes.set(resolve_axis(node, axis, shape.rank()));
  if (axes.count() != axes_of(node).size()) node.reject("{} names an axis of shape {} twice.", axes_of(node), shape);
  return axes;
}

const OpDef kTranspose = walking_op("Transpose", transposed, [](const GradArgs& args) {
  const auto& perm = axes_of(args.node());
  std::vector<int64_t> inverse(perm.size());
  for (int i = 0; i < std::ssize(perm); ++i) {
    inverse[resolve_axis(args.node(), perm[i], static_cast<int>(perm.size()))] = i;
  }
  return Tensors{transpose(args.upstream(), inverse)};
});

const OpDef kReverse = walking_op("ReverseV2", reversed, [](const GradArgs& args) {
  return Tensors{reverse(args.upstream(), axes_of(args.node()))};
});

// Subscript i is kinds[i]: 'i' for the index begin[i], 'r' for a range, 'n' for a new axis, or 'e' for the one
// ellipsis. The open end of a range is the largest or smallest number.
struct Subscripts : AttrObject {
  explicit Subscripts(const Attrs& attrs)
      : kinds(attrs.get<std::string>("kinds")),
        begin(attrs.get<std::vector<int64_t>>("begin")),
        end(attrs.get<std::vector<int64_t>>("end")),
        strides(attrs.get<std::vector<int64_t>>("strides")),
        axes_taken(std::ranges::count(kinds, 'i') + std::ranges::count(kinds, 'r')) {
    const int64_t ellipses = std::ssize(kinds) - axes_taken - std::ranges::count(kinds, 'n');
    if (ellipses != 1) fail("strided_slice takes one kEllipsis at most, not {}.", ellipses);
    if (begin.size() != kinds.size() || end.size() != kinds.size() || strides.size() != kinds.size()) {
      fail("strided_slice: each of {} subscripts needs a start, a stop and a step.", kinds.size());
    }
    if (std::ranges::count(strides, 0) > 0) fail("strided_slice: a range's step cannot be 0.");
  }

  // The first index of range `i` within an axis of `size`, and the number of its indices.
  [[nodiscard]] std::pair<int64_t, int64_t> resolve(size_t i, int64_t size) const {
    if (size == Shape::kUnknown) return {0, size};
    const bool rises = strides[i] > 0;
    const int64_t low = rises ? 0 : -1, high = low + size;
    const auto place = [&](int64_t index) { return std::clamp(index < 0 ? index + size : index, low, high); };
    const int64_t start = place(begin[i]), stop = place(end[i]);
    if (rises ? stop <= start : stop >= start) return {0, 0};
    return {start, (stop - start + (rises ? -1 : 1)) / strides[i] + 1};
  }

  std::string kinds;
  std::vector<int64_t> begin, end, strides;
  int64_t axes_taken;
};

extern const OpDef kStridedSlice;

// (part, like): zeros of the shape of `like`, with `part` where a StridedSlice would take it from.
const OpDef kStridedSliceGrad{
    .name = "StridedSliceGrad",
    .prepare = prepare_as<Subscripts>,
    .infer = [](const Node& node) { return Types{{node.dtype(0), node.shape(1)}}; },
    .kernel =
        [](KernelArgs& args) {
          const Walk walk = sliced(args.node(), args.input(1).shape());
          merge_shapes(args.node(), walk.shape, args.input(0).shape());
          sum_into_view(args.input(0), walk.view, args.output(0, args.input(1).shape()));
        },
    .gradient = [](const GradArgs& args) { return Tensors{make_op(kStridedSlice, {args.upstream()}, args.attrs())}; },
};

const OpDef kStridedSlice = walking_op(
    "StridedSlice", sliced,
    [](const GradArgs& args) {
      return Tensors{make_op(kStridedSliceGrad, {args.upstream(), args.input(0)}, args.attrs())};
    },
    prepare_as<Subscripts>);

}  // namespace

Walk transposed(const Node& node, const Shape& shape) {
  const auto& perm = axes_of(node);
  if (!perm.empty() && std::cmp_not_equal(distinct_axes(node, shape).count(), shape.rank())) {
    node.reject("{} does not name each axis of shape {}.", perm, shape);
  }
  const StridedView own = StridedView::of(shape);
  Walk walk;
  for (int i = 0; i < shape.rank(); ++i) {
    const int axis = perm.empty() ? shape.rank() - 1 - i : resolve_axis(node, perm[i], shape.rank());
    walk.add_axis(shape[axis], own.steps[axis]);
  }
  return walk;
}

Walk reversed(const Node& node, const Shape& shape) {
  const auto axes = distinct_axes(node, shape);
  Walk walk{shape, StridedView::of(shape)};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (!axes[axis]) continue;
    walk.view.first += (shape[axis] - 1) * walk.view.steps[axis];
    walk.view.steps[axis] *= -1;
  }
  return walk;
}

Walk sliced(const Node& node, const Shape& shape) {
  const auto& subscripts = node.attrs.object<Subscripts>(kPrepared);
  if (subscripts.axes_taken > shape.rank()) {
    node.reject("{} indices and ranges are too many for shape {}.", subscripts.axes_taken, shape);
  }
  const StridedView own = StridedView::of(shape);
  Walk walk;
  int axis = 0;
  for (size_t i = 0; i < subscripts.kinds.size(); ++i) {
    if (subscripts.kinds[i] == 'i') {
      const int64_t index = subscripts.begin[i], size = shape[axis];
      if (size != Shape::kUnknown) {
        if (index < -size || index >= size) node.reject("axis {} of shape {} has no index {}.", axis, shape, index);
        walk.view.first += (index < 0 ? index + size : index) * own.steps[axis];
      }
      ++axis;
    } else if (subscripts.kinds[i] == 'r') {
      const auto [start, count] = subscripts.resolve(i, shape[axis]);
      walk.view.first += start * own.steps[axis];
      walk.add_axis(count, count > 1 ? subscripts.strides[i] * own.steps[axis] : 0);
      ++axis;
    } else if (subscripts.kinds[i] == 'n') {
      walk.add_axis(1, 0);
    } else {
      for (int64_t k = subscripts.axes_taken; k < shape.rank(); ++k, ++axis) {
        walk.add_axis(shape[axis], own.steps[axis]);
      }
    }
  }
  return walk;
}

Tensor transpose(const Tensor& x, const Axes& perm) { return make_op(kTranspose, {x}, {{"axes", perm}}); }
Tensor reverse(const Tensor& x, const Axes& axis) { return make_op(kReverse, {x}, {{"axes", axis}}); }

Tensor strided_slice(const Tensor& x, const std::vector<Subscript>& subscripts) {
  // Taken this way, a size that is known already stays known.
  if (x.node()->is(kShape) && subscripts.size() == 1 && std::holds_alternative<int64_t>(subscripts[0])) {
    return dimension(x.node()->inputs[0], std::get<int64_t>(subscripts[0]));
  }
  constexpr int64_t kFirst = std::numeric_limits<int64_t>::min(), kLast = std::numeric_limits<int64_t>::max();
  std::string kinds;
  std::vector<int64_t> begin, end, strides;
  const auto add = [&](char kind, int64_t start = 0, int64_t stop = 0, int64_t step = 1) {
    kinds += kind;
    begin.push_back(start);
    end.push_back(stop);
    strides.push_back(step);
  };
  for (const Subscript& subscript : subscripts) {
    if (const auto* index = std::get_if<int64_t>(&subscript)) {
      add('i', *index);
    } else if (const auto* range = std::get_if<Range>(&subscript)) {
      const bool rises = range->step > 0;
      add('r', range->start.value_or(rises ? kFirst : kLast), range->stop.value_or(rises ? kLast : kFirst),
          range->step);
    } else {
      add(std::holds_alternative<NewAxis>(subscript) ? 'n' : 'e');
    }
  }
  if (std::ranges::count(kinds, 'e') == 0) add('e');
  return make_op(kStridedSlice, {x}, {{"kinds", kinds}, {"begin", begin}, {"end", end}, {"strides", strides}});
}

OpList slicing_ops() { return {&kTranspose, &kReverse, &kStridedSliceGrad, &kStridedSlice}; }

}  // namespace reckon
