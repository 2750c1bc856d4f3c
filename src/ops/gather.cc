// Choosing entries by index. The other ways to choose compute indices, and leave the rest to `gather`.
#include "ops/gather.h"

#include <algorithm>

#include "base/thread_pool.h"
#include "ops/broadcast.h"
#include "ops/elementwise.h"
#include "ops/families.h"
#include "ops/sizes.h"
#include "reckon/ops/array.h"
#include "reckon/ops/variable.h"

namespace reckon {
namespace {

Shape gather_shape(const Node& node, const Shape& params, const Shape& indices) {
  if (!params.has_rank() || !indices.has_rank()) return Shape::unknown_rank();
  const auto [batch_dims, axis] = gather_axes(node, params, indices);
  return merge_shapes(node, params.slice(0, batch_dims), indices.slice(0, batch_dims))
      .concatenate(params.slice(batch_dims, axis))
      .concatenate(indices.slice(batch_dims))
      .concatenate(params.slice(axis + 1));
}

// Calls visit(place in the params, place in the result, width) for each entry. Those of one index before the axis come
// in the result's order, and with `is_ordered` all do.
template <class Visit>
void for_each_entry(const Node& node, const Shape& params, const Value& indices, bool is_ordered, const Visit& visit) {
  constexpr int64_t kElementsPerTask = 1 << 15;
  const auto [batch_dims, axis] = gather_axes(node, params, indices.shape());
  const int64_t size = params[axis], width = params.slice(axis + 1).num_elements();
  const int64_t blocks = params.slice(0, axis).num_elements(),
                blocks_per_batch = params.slice(batch_dims, axis).num_elements();
  const int64_t count = indices.shape().slice(batch_dims).num_elements();
  const auto ids = checked_ids(node, indices, size);
  if (blocks == 0) return;
  const int64_t per_task = is_ordered ? blocks : 1 + kElementsPerTask / (1 + count * width);
  parallel_for((blocks + per_task - 1) / per_task, [&](int64_t task) {
    const int64_t first = task * per_task, end = std::min(blocks, first + per_task);
    for (int64_t block = first, at = first * count * width; block < end; ++block) {
      for (const int64_t id : ids.subspan(block / blocks_per_batch * count, count)) {
        visit((block * size + id) * width, at, width);
        at += width;
      }
    }
  });
}

void gather_entries(const Node& node, const Value& params, const Value& indices, Value& out) {
  constexpr int64_t kFewElements = 4;  // Such as the channels of a pixel, which do not repay a call.
  if (out.dtype() == DType::kString) {
    return for_each_entry(
        node, params.shape(), indices, /*is_ordered=*/true,
        [&](int64_t place, int64_t at, int64_t width) { out.copy_elements(at, params, place, width); });
  }
  visit_type(out.dtype(), [&]<class T>(T) {
    const auto copy = [from = params.data<T>().data(), to = out.mutable_data<T>().data()](int64_t place, int64_t at,
                                                                                          int64_t width) {
      if (width > kFewElements) return void(std::copy_n(from + place, width, to + at));
      for (int64_t i = 0; i < kFewElements; ++i) {
        if (i < width) to[at + i] = from[place + i];
      }
    };
    for_each_entry(node, params.shape(), indices, /*is_ordered=*/false, copy);
  });
}

extern const OpDef kGather;

// (entries, indices, like): zeros of the shape of `like`, with each entry added where a gather would take it from.
const OpDef kGatherGrad{
    .name = "GatherGrad",
    .infer = [](const Node& node) { return Types{{node.dtype(0), node.shape(2)}}; },
    .kernel =
        [](KernelArgs& args) {
          const Value &entries = args.input(0), &indices = args.input(1);
          Value& out = args.output(0, args.input(2).shape());
          merge_shapes(args.node(), entries.shape(), gather_shape(args.node(), out.shape(), indices.shape()));
          Floats::visit(out.dtype(), [&]<class T>(T) {
            const auto sums = out.mutable_data<T>();
            const auto terms = entries.data<T>();
            std::ranges::fill(sums, 0);
            for_each_entry(args.node(), out.shape(), indices, /*is_ordered=*/false,
                           [&](int64_t place, int64_t at, int64_t width) {
                             for (int64_t i = 0; i < width; ++i) sums[place + i] += terms[at + i];
                           });
          });
        },
    .gradient =
        [](const GradArgs& args) { return Tensors{make_op(kGather, {args.upstream(), args.input(1)}, args.attrs())}; },
};

const OpDef kGather{
    .name = "GatherV2",
    .infer =
        [](const Node& node) {
          expect_value(node, 0);
          expect_dtype(node, 1, DType::kInt64);
          return Types{{node.dtype(0), gather_shape(node, node.shape(0), node.shape(1))}};
        },
    .kernel =
        [](KernelArgs& args) {
          const Value &params = args.input(0), &indices = args.input(1);
          Value& out = args.output(0, gather_shape(args.node(), params.shape(), indices.shape()));
          gather_entries(args.node(), params, indices, out);
        },
    .gradient =
        [](const GradArgs& args) {
          return Tensors{make_op(kGatherGrad, {args.upstream(), args.input(1), args.input(0)}, args.attrs())};
        },
};

Shape without_coordinates(const Node& node, const Shape& indices, const Shape& params) {
  if (params.has_rank() && indices.back() > params.rank()) {
    node.reject("{} coordinates are too many for shape {}.", indices.back(), params);
  }
  return indices.slice(0, indices.rank() - 1);
}

// (indices, params): each list of coordinates as one index into the merged axes.
const OpDef kFlatIndices{
    .name = "GatherNd",
    .infer =
        [](const Node& node) {
          expect_dtype(node, 0, DType::kInt64);
          return Types{{DType::kInt64, without_coordinates(node, node.shape(0), node.shape(1))}};
        },
    .kernel =
        [](KernelArgs& args) {
          const Shape &indices = args.input(0).shape(), &params = args.input(1).shape();
          auto coordinate = args.input(0).data<int64_t>().begin();
          for (int64_t& flat :
               args.output(0, without_coordinates(args.node(), indices, params)).mutable_data<int64_t>()) {
            flat = 0;
            for (int axis = 0; axis < indices.back(); ++axis, ++coordinate) {
              if (*coordinate < 0 || *coordinate >= params[axis]) {
                args.node().reject("axis {} of shape {} has no index {}.", axis, params, *coordinate);
              }
              flat = flat * params[axis] + *coordinate;
            }
          }
        },
};

void expect_mask_covers(const Node& node, const Shape& mask, const Shape& x) {
  const int first = axes_in(node, "axis");
  if (!mask.is_compatible_with(x.slice(first, first + mask.rank()))) {
    node.reject("a mask of shape {} does not match shape {} from axis {} on.", mask, x, first);
  }
}

// (mask, x): the places of the mask's true elements.
const OpDef kMaskIndices{
    .name = "BooleanMask",
    .infer =
        [](const Node& node) {
          expect_dtype(node, 0, DType::kBool);
          expect_mask_covers(node, node.shape(0), node.shape(1));
          return Types{{DType::kInt64, {Shape::kUnknown}}};
        },
    .kernel =
        [](KernelArgs& args) {
          expect_mask_covers(args.node(), args.input(0).shape(), args.input(1).shape());
          const auto mask = args.input(0).data<bool>();
          auto out = args.output(0, {std::ranges::count(mask, true)}).mutable_data<int64_t>().begin();
          for (int64_t i = 0; i < std::ssize(mask); ++i) {
            if (mask[i]) *out++ = i;
          }
        },
};

// (row splits, values): for each cell of the dense matrix its place in the values, or else the place after them.
const OpDef kDenseIndices{
    .name = "RaggedTensorToTensor",
    .infer =
        [](const Node& node) {
          expect_dtype(node, 0, DType::kInt64);
          expect_rank(node, node.shape(0), 1);
          expect_rank(node, node.shape(1), 1);
          return Types{{DType::kInt64, {rows_of_splits(node.shape(0)), Shape::kUnknown}}};
        },
    .kernel =
        [](KernelArgs& args) {
          const auto splits = checked_splits(args.node(), args.input(0), args.input(1).size());
          const int64_t rows = std::ssize(splits) - 1;
          int64_t width = 0;
          for (int64_t row = 0; row < rows; ++row) width = std::max(width, splits[row + 1] - splits[row]);
          auto out = args.output(0, {rows, width}).mutable_data<int64_t>().begin();
          for (int64_t row = 0; row < rows; ++row) {
            for (int64_t i = splits[row]; i < splits[row] + width; ++i) *out++ = i < splits[row + 1] ? i : splits[rows];
          }
        },
};

}  // namespace

GatherAxes gather_axes(const Node& node, const Shape& params, const Shape& indices) {
  if (params.rank() == 0) node.reject("a scalar has no rows.");
  const int64_t given = node.attrs.get<int64_t>("batch_dims"), batch_dims = given < 0 ? given + indices.rank() : given;
  const auto* listed = node.attrs.find<int64_t>("axis");
  const int axis = resolve_axis(node, listed ? *listed : batch_dims, params.rank());
  if (batch_dims < 0 || batch_dims > std::min(axis, indices.rank()) ||
      !params.slice(0, static_cast<int>(batch_dims))
           .is_compatible_with(indices.slice(0, static_cast<int>(batch_dims)))) {
    node.reject("with batch_dims {}, the shapes {} and {} must start with that many equal sizes, before axis {}.",
                given, params, indices, axis);
  }
  return {static_cast<int>(batch_dims), axis};
}

Tensor gather(const Tensor& params, const Tensor& indices, const GatherOptions& options) {
  Attrs attrs = options.axis ? Attrs{{"batch_dims", options.batch_dims}, {"axis", *options.axis}}
                             : Attrs{{"batch_dims", options.batch_dims}};
  return make_op(kGather, {params, as_indices(indices)}, std::move(attrs));
}

Tensor gather(const Variable& params, const Tensor& indices, const GatherOptions& options) {
  if (options.axis.value_or(0) != 0 || options.batch_dims != 0 || !indices.shape().has_rank()) {
    return gather(params.read(), indices, options);
  }
  const int rank = indices.shape().rank();
  Tensor rows = params.gather_rows(merge_axes(as_indices(indices), 0, rank));
  if (rank == 1) return rows;
  Tensors sizes = dimensions(indices);
  for (const int64_t size : params.shape().dims().subspan(1)) sizes.emplace_back(size);
  return reshape(rows, sizes);
}

Tensor gather_nd(const Tensor& params, const Tensor& indices) {
  if (indices.shape().rank() < 1 || indices.shape().back() == Shape::kUnknown) {
    fail("gather_nd needs indices whose last axis has a known size, not shape {}. Use ensure_shape().",
         indices.shape());
  }
  const Tensor flat = make_op(kFlatIndices, {as_indices(indices), params});
  return gather(merge_axes(params, 0, indices.shape().back()), flat);
}

Tensor boolean_mask(const Tensor& x, const Tensor& mask, int64_t axis) {
  const int covered = known_rank("boolean_mask", mask);
  if (axis != 0) axis = static_axis("boolean_mask", x, axis);
  const Tensor places = make_op(kMaskIndices, {mask, x}, {{"axis", axis}});
  return gather(merge_axes(x, axis, covered), places, {.axis = axis});
}

Tensor to_dense(const RaggedTensor& ragged, const Tensor& default_value) {
  const DType dtype = ragged.values.dtype();
  const Tensor filler = default_value.defined() ? adapt_literal(default_value, dtype) : zero_of(dtype);
  if (filler.dtype() != dtype || filler.shape().rank() > 0) {
    fail("to_dense: the default must be a scalar of {}, not {} {}.", dtype, filler.dtype(), filler.shape());
  }
  const Tensor places = make_op(kDenseIndices, {ragged.row_splits, ragged.values});
  return gather(concat({reshape(ragged.values, {-1}), reshape(filler, {1})}, 0), places);
}

OpList gather_ops() { return {&kGatherGrad, &kGather, &kFlatIndices, &kMaskIndices, &kDenseIndices}; }

}  // namespace reckon
