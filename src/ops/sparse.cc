#include "ops/sparse.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "ops/checks.h"
#include "ops/elementwise.h"
#include "ops/families.h"
#include "ops/sizes.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

void expect_segment_inputs(const Node& node) {
  expect_dtype(node, 0, DType::kFloat32);
  expect_dtype(node, 1, DType::kInt64);
  expect_dtype(node, 2, DType::kFloat32);
  expect_rank(node, node.shape(0), 2);
}

// Calls visit(segment, entry, scale) for each entry.
template <class Visit>
void for_each_entry(const KernelArgs& args, int64_t segments, int64_t entries, const Visit& visit) {
  expect_rank(args.node(), args.input(2).shape(), 1);
  const auto scales = args.input(2).data<float>();
  const auto splits = checked_splits(args.node(), args.input(1), entries);
  if (std::ssize(scales) != entries || std::ssize(splits) != segments + 1) {
    args.node().reject("{} entries in {} rows do not go with {} scales and {} splits.", entries, segments,
                       scales.size(), splits.size());
  }
  for (int64_t segment = 0; segment < segments; ++segment) {
    for (int64_t entry = splits[segment]; entry < splits[segment + 1]; ++entry) visit(segment, entry, scales[entry]);
  }
}

// The gradient for `scales`, in both directions, is the dot product of each entry's row with its segment's.
Tensor scale_gradient(const GradArgs& args, const Tensor& per_entry, const Tensor& per_segment) {
  return reduce_sum(per_entry * segment_spread(per_segment, args.input(1), ones_like(args.input(2))), {.axis = {1}});
}

Shape row_shape(const Node& node, const Shape& rows, const Shape& indices) {
  if (!indices.has_rank()) return indices;
  merge_shapes(node, rows.slice(0, indices.rank()), indices);
  return rows.slice(indices.rank());
}

void add_rows_by_index(KernelArgs& args) {
  const Value& rows = args.input(0);
  const int64_t count = segment_count(args);
  const auto indices = checked_ids(args.node(), args.input(1), count);
  const Shape row = row_shape(args.node(), rows.shape(), args.input(1).shape());
  const int64_t width = row.num_elements();
  Value& out = args.output(0, Shape{count}.concatenate(row));
  std::ranges::fill(out.mutable_bytes(), std::byte{0});
  visit_type(rows.dtype(), [&]<class T>(T) {
    for (size_t j = 0; j < indices.size(); ++j) {
      const auto sum = out.mutable_data<T>().subspan(indices[j] * width, width);
      std::ranges::transform(sum, rows.data<T>().subspan(j * width, width), sum.begin(), wrapping(std::plus()));
    }
  });
}

void find_unique(KernelArgs& args) {
  const auto ids = args.input(0).data<int64_t>();
  Value& distinct = args.output(0, {std::ssize(ids)});
  const auto kept = distinct.mutable_data<int64_t>();
  const auto positions = args.output(1, {std::ssize(ids)}).mutable_data<int64_t>();

  // An open-addressing table of the entries where ids first stand, at most a quarter full.
  auto& table = args.scratch<std::vector<uint32_t>>();
  if (!std::in_range<int32_t>(ids.size())) args.node().reject("{} ids are too many for one batch.", ids.size());
  table.assign(std::bit_ceil(4 * ids.size() + 2), std::numeric_limits<uint32_t>::max());
  const size_t last_cell = table.size() - 1;
  const int shift = std::countl_zero(last_cell);
  int64_t count = 0;
  for (uint32_t i = 0; i < ids.size(); ++i) {
    // An empty cell stands for this entry itself, so no branch asks whether the id is new.
    const int64_t id = ids[i];
    size_t cell = static_cast<uint64_t>(id) * 0x9E3779B97F4A7C15 >> shift;
    while (ids[std::min(table[cell], i)] != id) cell = (cell + 1) & last_cell;
    const uint32_t first = table[cell] = std::min(table[cell], i);
    positions[i] = count;
    positions[i] = positions[first];
    kept[count] = id;
    count += static_cast<int64_t>(first == i);
  }
  distinct.resize({count});
  args.output(2, {}).mutable_data<int64_t>()[0] = count;
}

}  // namespace

const OpDef kSegmentSum{
    .name = "SegmentSum",
    .infer =
        [](const Node& node) {
          expect_segment_inputs(node);
          return Types{{DType::kFloat32, {rows_of_splits(node.shape(1)), node.shape(0)[1]}}};
        },
    .kernel =
        [](KernelArgs& args) {
          const auto rows = as_matrix(args.input(0));
          const auto out =
              as_mutable_matrix(args.output(0, {std::max<int64_t>(args.input(1).size() - 1, 0), rows.cols}));
          std::fill_n(out.data, out.rows * out.cols, 0);
          for_each_entry(args, out.rows, rows.rows, [&](int64_t segment, int64_t entry, float scale) {
            for (int64_t k = 0; k < rows.cols; ++k) out.row(segment)[k] += scale * rows.row(entry)[k];
          });
        },
    .gradient =
        [](const GradArgs& args) {
          return Tensors{segment_spread(args.upstream(), args.input(1), args.input(2)),
                         {},
                         scale_gradient(args, args.input(0), args.upstream())};
        },
};

const OpDef kSegmentSpread{
    .name = "SegmentSpread",
    .infer =
        [](const Node& node) {
          expect_segment_inputs(node);
          return Types{{DType::kFloat32, {node.shape(2)[0], node.shape(0)[1]}}};
        },
    .kernel =
        [](KernelArgs& args) {
          const auto rows = as_matrix(args.input(0));
          const auto out = as_mutable_matrix(args.output(0, {args.input(2).size(), rows.cols}));
          for_each_entry(args, rows.rows, out.rows, [&](int64_t segment, int64_t entry, float scale) {
            for (int64_t k = 0; k < rows.cols; ++k) out.row(entry)[k] = scale * rows.row(segment)[k];
          });
        },
    .gradient =
        [](const GradArgs& args) {
          return Tensors{segment_sum(args.upstream(), args.input(1), args.input(2)),
                         {},
                         scale_gradient(args, args.upstream(), args.input(0))};
        },
};

const OpDef kSumByIndex{
    .name = "UnsortedSegmentSum",
    .infer =
        [](const Node& node) {
          expect_number(node, 0);
          expect_dtype(node, 1, DType::kInt64);
          expect_dtype(node, 2, DType::kInt64);
          const Tensor& count = node.inputs[2];
          const Shape first{count.has_value() ? count.item<int64_t>() : Shape::kUnknown};
          return Types{{node.dtype(0), first.concatenate(row_shape(node, node.shape(0), node.shape(1)))}};
        },
    .kernel = add_rows_by_index,
    .gradient = [](const GradArgs& args) { return Tensors{gather(args.upstream(), args.input(1))}; },
};

const OpDef kUnique{
    .name = "Unique",
    .infer =
        [](const Node& node) {
          expect_dtype(node, 0, DType::kInt64);
          return Types{
              {DType::kInt64, {Shape::kUnknown}}, {DType::kInt64, {node.shape(0).num_elements()}}, {DType::kInt64, {}}};
        },
    .kernel = find_unique,
};

int64_t segment_count(const KernelArgs& args) {
  const Value& count = args.input(2);
  if (count.size() != 1 || count.number<int64_t>() < 0) {
    args.node().reject("the number of segments cannot be {}.", count);
  }
  return count.number<int64_t>();
}

Shape gathered_shape(const Node& node, const Shape& rows, const Shape& indices) {
  if (rows.rank() == 0) node.reject("a scalar has no rows.");
  return indices.concatenate(rows.slice(1));
}

void gather_into(KernelArgs& args, const Value& rows, const Value& indices) {
  Value& out = args.output(0, gathered_shape(args.node(), rows.shape(), indices.shape()));
  const int64_t width = rows.shape().slice(1).num_elements();
  int64_t filled = 0;
  for (const int64_t index : checked_ids(args.node(), indices, rows.shape()[0])) {
    out.copy_elements(filled, rows, index * width, width);
    filled += width;
  }
}

Tensor segment_sum(const Tensor& rows, const Tensor& splits, const Tensor& scales) {
  return make_op(kSegmentSum, {rows, splits, scales});
}

Tensor segment_spread(const Tensor& rows, const Tensor& splits, const Tensor& scales) {
  return make_op(kSegmentSpread, {rows, splits, scales});
}

Tensor sum_by_index(const Tensor& rows, const Tensor& indices, const Tensor& count) {
  return make_op(kSumByIndex, {rows, indices, count});
}

Tensor unsorted_segment_sum(const Tensor& data, const Tensor& segment_ids, const Tensor& num_segments) {
  const Tensor ids = as_indices(segment_ids), kept = greater_equal(ids, 0);
  return sum_by_index(boolean_mask(data, kept), boolean_mask(ids, kept),
                      checked_size("unsorted_segment_sum", num_segments));
}

UniqueIds unique(const Tensor& ids) {
  const NodePtr node = make_node(kUnique, {ids});
  return {{node, 0}, {node, 1}, {node, 2}};
}

OpList sparse_ops() { return {&kSegmentSum, &kSegmentSpread, &kSumByIndex, &kUnique}; }

}  // namespace reckon
