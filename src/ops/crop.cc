// Cutting a block out of a tensor, and padding one. Each is the other's gradient, so they are one kernel.
#include <algorithm>

#include "ops/broadcast.h"
#include "ops/checks.h"
#include "ops/families.h"
#include "ops/sizes.h"
#include "ops/strided.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

constexpr int64_t kWidestPadding = int64_t{1} << 40;

// The shape of a block that must lie within `whole`. A size of -1 reaches to the end.
Shape block_within(const Node& node, const Shape& whole, const Value& begin, const Value& size) {
  const Shape first = sizes_in(node, begin);
  Shape block = sizes_in(node, size, -1);
  bool fits = first.rank() == whole.rank() && block.rank() == whole.rank();
  for (int axis = 0; fits && axis < whole.rank(); ++axis) {
    if (whole[axis] == Shape::kUnknown) continue;
    const int64_t room = whole[axis] - first[axis];
    fits = room >= 0 && block[axis] <= room;
    if (fits && block[axis] == -1) block = block.with(axis, room);
  }
  if (!fits) node.reject("a block of size {} at {} does not lie within shape {}.", size, begin, whole);
  return block;
}

// `filler` is read only if the block reaches outside `x`.
void copy_block(const Value& x, std::span<const int64_t> begin, const Value& filler, Value& out) {
  std::array views{StridedView::of(x.shape()), StridedView::of(out.shape())};
  Shape overlap;
  for (int axis = 0; axis < x.shape().rank(); ++axis) {
    const int64_t start = std::clamp(begin[axis], -out.shape()[axis], x.shape()[axis]);
    const int64_t from = std::max<int64_t>(start, 0), to = from - start;
    overlap.push_back(std::min(x.shape()[axis] - from, out.shape()[axis] - to));
    views[0].first += from * views[0].steps[axis];
    views[1].first += to * views[1].steps[axis];
  }

  int64_t filled = 0;
  const auto fill_up_to = [&](int64_t end) {
    if (end > filled) copy_run(filler, 0, 0, end - filled, out, filled);
  };
  for_each_run(overlap, views, [&](const StridedRun& run) {
    const int64_t piece = run.step[1] == 1 ? run.count : 1;
    for (int64_t i = 0; i < run.count; i += piece) {
      const int64_t at = run.first[1] + i * run.step[1];
      fill_up_to(at);
      copy_run(x, run.first[0] + i * run.step[0], run.step[0], piece, out, at);
      filled = at + piece;
    }
  });
  fill_up_to(out.size());
}

Types infer_block(const Node& node) {
  expect_value(node, 0);
  const Shape &whole = node.shape(0), &block = node.attrs.get<Shape>("shape");
  for (const size_t list : {1, 2}) {
    if (!node.shape(list).is_compatible_with({whole.rank()})) {
      node.reject("shape {} has {} axes, not {}.", whole, whole.rank(), node.shape(list)[0]);
    }
  }
  return {{node.dtype(0), block}};
}

Tensors uncrop(const GradArgs& args) {
  const Tensor& g = args.upstream();
  const Tensor dx = crop_or_pad(g, -args.input(1), shape(args.input(0)), zero_of(g.dtype()));
  if (args.node().inputs.size() < 4 || !args.needs(3)) return {dx};
  return {dx, {}, {}, reduce_sum(g) - reduce_sum(dx)};
}

// (x, begin, size), with what is known of the size in the attribute "shape".
const OpDef kBlock{
    .name = "SliceBlock",
    .infer =
        [](const Node& node) {
          const Tensor &begin = node.inputs[1], &size = node.inputs[2];
          if (!node.shape(0).has_rank() || !begin.has_value() || !size.has_value()) return infer_block(node);
          return Types{{node.dtype(0), block_within(node, node.shape(0), value_of(begin), value_of(size))}};
        },
    .kernel =
        [](KernelArgs& args) {
          const Value &x = args.input(0), &begin = args.input(1);
          Value& out =
              args.output(0, as_declared(args.node(), block_within(args.node(), x.shape(), begin, args.input(2))));
          copy_block(x, begin.data<int64_t>(), Value(), out);
        },
    .gradient = uncrop,
};

// (x, begin, size, filler), likewise.
const OpDef kPad{
    .name = "Pad",
    .infer =
        [](const Node& node) {
          expect_same_dtype(node, 0, 3);
          expect_rank(node, node.shape(3), 0);
          return infer_block(node);
        },
    .kernel =
        [](KernelArgs& args) {
          const Value &x = args.input(0), &begin = args.input(1);
          const Shape block = as_declared(args.node(), sizes_in(args.node(), args.input(2)));
          expect_rank(args.node(), x.shape(), block.rank());
          merge_shapes(args.node(), begin.shape(), {block.rank()});
          expect_rank(args.node(), args.input(3).shape(), 0);
          copy_block(x, begin.data<int64_t>(), args.input(3), args.output(0, block));
        },
    .gradient = uncrop,
};

// `skipped` entries at each edge are not repeated.
Tensor mirror(const Tensor& x, int axis, int64_t before, int64_t after, int64_t skipped) {
  if (before == 0 && after == 0) return x;
  if (const int64_t size = x.shape()[axis]; size != Shape::kUnknown && std::max(before, after) > size - skipped) {
    fail("pad: axis {} of shape {} is too short to mirror {} entries.", axis, x.shape(), std::max(before, after));
  }
  return concat({reverse(slice(x, axis, skipped, before), axis), x, slice(reverse(x, axis), axis, skipped, after)},
                axis);
}

}  // namespace

Tensor crop_or_pad(const Tensor& x, const Tensor& begin, const Sizes& size, const Tensor& filler) {
  return make_op(kPad, {x, begin, closed_sizes("pad", size), adapt_literal(filler, x.dtype())},
                 {{"shape", size.known()}});
}

Tensor slice(const Tensor& x, const Sizes& begin, const Sizes& size) {
  return make_op(kBlock, {x, begin.vector(), size.vector()}, {{"shape", size.known()}});
}

Tensor pad(const Tensor& x, const std::vector<std::pair<int64_t, int64_t>>& paddings, const PadOptions& options) {
  if (x.shape().has_rank() && x.shape().rank() != std::ssize(paddings)) {
    fail("pad needs a pair of paddings for each axis of shape {}, not {} pairs.", x.shape(), paddings.size());
  }
  for (const auto& [before, after] : paddings) {
    if (std::min(before, after) < 0 || std::max(before, after) > kWidestPadding) {
      fail("pad: paddings must be from 0 to 2^40, not {} and {}.", before, after);
    }
  }

  if (options.mode != PadMode::kConstant) {
    if (options.constant_values.defined()) fail("pad: constant_values goes only with PadMode::kConstant.");
    Tensor result = x;
    for (int axis = 0; axis < known_rank("pad", x); ++axis) {
      result =
          mirror(result, axis, paddings[axis].first, paddings[axis].second, options.mode == PadMode::kReflect ? 1 : 0);
    }
    return result;
  }
  std::vector<int64_t> begin(paddings.size());
  Tensors sizes(paddings.size());
  for (int axis = 0; axis < std::ssize(paddings); ++axis) {
    begin[axis] = -paddings[axis].first;
    sizes[axis] = dimension(x, axis) + (paddings[axis].first + paddings[axis].second);
  }
  const Tensor& filler = options.constant_values;
  return crop_or_pad(x, constant(begin), sizes, filler.defined() ? filler : zero_of(x.dtype()));
}

OpList crop_ops() { return {&kBlock, &kPad}; }

}  // namespace reckon
