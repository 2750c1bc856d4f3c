#include "ops/packed.h"

#include <algorithm>

#include "base/thread_pool.h"
#include "kernels/bags.h"
#include "ops/apply.h"
#include "ops/checks.h"
#include "ops/variable_resource.h"

namespace reckon {
namespace {

// Below this many entries, waking another thread costs more than it saves.
constexpr int64_t kEntriesWorthSharing = 2048;
constexpr int64_t kRowsPerTask = 64;
constexpr size_t kInputsPerUpdate = 5;

kernels::Bags checked_bags(const Node& node, const Value& ids, const Value& splits, const Value& scales,
                           int64_t limit) {
  merge_shapes(node, ids.shape(), scales.shape());
  return {checked_ids(node, ids, limit), checked_splits(node, splits, ids.size()), scales.data<float>()};
}

struct Source {
  kernels::ConstMatrix matrix;  // The table, if there are bags.
  kernels::Bags bags;
  int64_t first_column = 0;

  [[nodiscard]] bool is_table() const { return !bags.row_splits.empty(); }
  [[nodiscard]] int64_t rows() const { return is_table() ? std::ssize(bags.row_splits) - 1 : matrix.rows; }

  // A task takes few rows from each table, too few for the kernel's own prefetching to get ahead.
  void request_rows(int64_t first, int64_t count) const {
    if (!is_table()) return;
    const int64_t begin = bags.row_splits[first], end = std::min(bags.row_splits[first + count], begin + kRowsPerTask);
    for (int64_t i = begin; i < end; ++i) __builtin_prefetch(matrix.row(bags.ids[i]));
  }

  // Writes or adds this part's rows from `first` on to its columns of `out`.
  void emit(int64_t first, kernels::Matrix out, bool accumulate) const {
    out = out.columns(first_column, matrix.cols);
    if (is_table()) {
      return kernels::sum_bags(matrix, {bags.ids, bags.row_splits.subspan(first, out.rows + 1), bags.scales}, out,
                               accumulate);
    }
    for (int64_t i = 0; i < out.rows; ++i) {
      const float* from = matrix.row(first + i);
      float* to = out.row(i);
      for (int64_t k = 0; k < out.cols; ++k) to[k] = accumulate ? to[k] + from[k] : from[k];
    }
  }
};

// The attribute "tables" says of each part whether it is one. A table has three inputs, and a matrix one.
void look_up(KernelArgs& args) {
  const bool sum = args.attrs().get<bool>("sum");
  auto& sources = args.scratch<std::vector<Source>>();
  sources.clear();
  int64_t width = 0, entries = 0;
  size_t input = 0, resource = 0;
  for (const int64_t is_table : args.attrs().get<std::vector<int64_t>>("tables")) {
    Source source{.matrix = as_matrix(is_table ? read_variable(args, resource++) : args.input(input)),
                  .first_column = sum ? 0 : width};
    if (is_table) {
      source.bags = checked_bags(args.node(), args.input(input), args.input(input + 1), args.input(input + 2),
                                 source.matrix.rows);
    }
    if (!sources.empty() && source.rows() != sources[0].rows()) {
      args.node().reject("its parts must have equally many rows, not {} and {}.", sources[0].rows(), source.rows());
    }
    input += is_table ? 3 : 1;
    width = source.first_column + source.matrix.cols;
    entries += std::ssize(source.bags.ids);
    sources.push_back(source);
  }

  const kernels::Matrix out = as_mutable_matrix(args.output(0, {sources[0].rows(), width}));
  const int64_t rows_per_task = entries < kEntriesWorthSharing ? std::max<int64_t>(out.rows, 1) : kRowsPerTask;
  parallel_for((out.rows + rows_per_task - 1) / rows_per_task, [&](int64_t task) {
    const int64_t first = task * rows_per_task;
    const kernels::Matrix block = out.row_range(first, std::min(rows_per_task, out.rows - first));
    for (size_t i = 0; i < sources.size(); ++i) {
      if (i + 1 < sources.size()) sources[i + 1].request_rows(first, block.rows);
      sources[i].emit(first, block, sum && i > 0);
    }
  });
}

const OpDef kPackedLookup{
    .name = "PackedLookup",
    .effect = Effect::kReads,
    .infer =
        [](const Node& node) { return Types{{DType::kFloat32, {Shape::kUnknown, node.attrs.get<int64_t>("width")}}}; },
    .kernel = look_up,
};

struct TableUpdate {
  kernels::Trainable table;
  kernels::ConstMatrix upstream;
  kernels::Bags positions;
  std::span<const int64_t> ids;
};

// All is checked before any table changes.
void update_tables(KernelArgs& args) {
  const auto& first_columns = args.attrs().get<std::vector<int64_t>>("first_columns");
  const size_t resources_per_table = args.node().resources.size() / first_columns.size();
  auto& updates = args.scratch<std::vector<TableUpdate>>();
  updates.clear();
  int64_t entries = 0;
  for (size_t i = 0; i < first_columns.size(); ++i) {
    const auto input = [&](size_t k) -> const Value& { return args.input(1 + i * kInputsPerUpdate + k); };
    const Shape shape = read_variable(args, i * resources_per_table).shape();  // A keyed table grows.
    const auto ids = checked_ids(args.node(), input(4), shape[0]);
    updates.push_back({trainable_at(args, i * resources_per_table, resources_per_table),
                       as_matrix(input(0)).columns(first_columns[i], shape[1]),
                       checked_bags(args.node(), input(3), input(1), input(2), std::ssize(ids)), ids});
    merge_shapes(args.node(), input(1).shape(), {updates.back().upstream.rows + 1});
    entries += input(3).size();
  }

  const kernels::Rule& rule = args.attrs().object<RuleAttr>("rule").rule;
  const auto rate = args.input(0).number<float>();
  const auto update = [&](int64_t i) {
    const auto& [table, upstream, positions, ids] = updates[i];
    thread_local Buffer buffer;
    buffer.reserve(positions.ids.size() * upstream.cols * sizeof(float));
    const kernels::Matrix sums{reinterpret_cast<float*>(buffer.data()), std::ssize(ids), upstream.cols};
    std::fill_n(sums.data, sums.rows * sums.cols, 0);
    kernels::scatter_bags(upstream, positions, sums);
    kernels::apply_rows(rule, rate, table, sums.cols, ids, sums.data);
  };
  if (entries >= kEntriesWorthSharing) return parallel_for(std::ssize(updates), update);
  for (int64_t i = 0; i < std::ssize(updates); ++i) update(i);
}

const OpDef kPackedUpdate{
    .name = "PackedUpdate", .effect = Effect::kWrites, .infer = no_result, .kernel = update_tables};

}  // namespace

Tensor packed_lookup(const std::vector<LookupPart>& parts, Join join) {
  Tensors inputs;
  Resources tables;
  std::vector<int64_t> is_table;
  int64_t width = 0;
  for (const LookupPart& part : parts) {
    is_table.push_back(part.table ? 1 : 0);
    if (part.table) {
      tables.push_back(part.table);
      inputs.insert(inputs.end(), {part.ids, part.splits, part.scales});
    } else {
      inputs.push_back(part.matrix);
    }
    width = (join == Join::kSum ? 0 : width) + part.matrix.shape()[1];
  }
  return make_op(kPackedLookup, std::move(inputs),
                 {{"sum", join == Join::kSum}, {"tables", is_table}, {"width", width}}, std::move(tables));
}

Tensor packed_update(const std::vector<UpdatePart>& parts, const Tensor& learning_rate, Attrs attrs) {
  Tensors inputs{learning_rate};
  Resources variables;
  std::vector<int64_t> first_columns;
  for (const UpdatePart& part : parts) {
    inputs.insert(inputs.end(), {part.upstream, part.splits, part.scales, part.positions, part.distinct_ids});
    variables.insert(variables.end(), part.variables.begin(), part.variables.end());
    first_columns.push_back(part.first_column);
  }
  attrs.set("first_columns", std::move(first_columns));
  return make_op(kPackedUpdate, std::move(inputs), std::move(attrs), std::move(variables));
}

}  // namespace reckon
