// Reading and writing the rows that keys have.

#include <algorithm>

#include "ops/checks.h"
#include "ops/families.h"
#include "ops/keyed/key_index.h"
#include "ops/keyed/ops.h"

namespace reckon::keyed {
namespace {

const TensorType kLongs{DType::kInt64, {Shape::kUnknown}};
const TensorType kFloats{DType::kFloat32, {Shape::kUnknown}};

// Checks the resources and the input of keys, and returns the shape of their rows.
Shape infer_rows(const Node& node, size_t keys) {
  if (node.resources.size() < 2) node.reject("it needs a table and its keys.");
  expect_rank(node, variable_of(node).type().shape, 2);
  const int64_t width = variable_of(node).type().shape[1];
  for (size_t i = 0; i + 1 < node.resources.size(); ++i) expect_resource(node, i, DType::kFloat32, width);
  expect_resource(node, node.resources.size() - 1, DType::kInt64);
  expect_dtype(node, keys, DType::kInt64);
  expect_rank(node, node.shape(keys), 1);
  return {node.shape(keys)[0], width};
}

// For a write whose last two inputs are keys and their rows.
Types infer_write(const Node& node) {
  const size_t rows = node.inputs.size() - 1;
  expect_dtype(node, rows, DType::kFloat32);
  merge_shapes(node, node.shape(rows), infer_rows(node, rows - 1));
  return no_result(node);
}

const KeyIndex& index_for(const KernelArgs& args) {
  const size_t last = args.node().resources.size() - 1;
  const int64_t keys = read_variable(args, last).size();
  for (size_t i = 0; i < last; ++i) expect_row_for_each(args.node(), i, read_variable(args, i), keys);
  return KeyIndex::of(args.resource<VariableState>(last));
}

struct Found {
  std::vector<int64_t> rows;
  std::vector<float> gradient;
};

Found& find_rows(KernelArgs& args, const Value& keys) {
  expect_rank(args.node(), keys.shape(), 1);
  auto& found = args.scratch<Found>();
  found.rows.resize(keys.size());
  index_for(args).find(keys.data<int64_t>(), found.rows);
  return found;
}

kernels::ConstMatrix given_rows(const KernelArgs& args) {
  const Value &keys = args.input(args.num_inputs() - 2), &rows = args.input(args.num_inputs() - 1);
  merge_shapes(args.node(), rows.shape(), variable_of(args.node()).type().shape.with(0, keys.size()));
  return as_matrix(rows);
}

void gather_by_key(KernelArgs& args) {
  const std::vector<int64_t>& rows = find_rows(args, args.input(0)).rows;
  const kernels::ConstMatrix table = as_matrix(read_variable(args, 0));
  const kernels::Matrix out = as_mutable_matrix(args.output(0, {std::ssize(rows), table.cols}));
  const auto fill = static_cast<float>(args.attrs().get<double>("fill"));
  for (const int64_t row : rows) __builtin_prefetch(table.row(std::max<int64_t>(row, 0)));
  for (int64_t i = 0; i < out.rows; ++i) {
    rows[i] < 0 ? std::fill_n(out.row(i), out.cols, fill) : std::copy_n(table.row(rows[i]), out.cols, out.row(i));
  }
}

void scatter_by_key(KernelArgs& args) {
  const kernels::ConstMatrix given = given_rows(args);
  const std::vector<int64_t>& rows = find_rows(args, args.input(0)).rows;
  const kernels::Matrix table = as_mutable_matrix(write_variable(args, 0));
  const bool adds = args.attrs().get<bool>("adds");
  for (int64_t i = 0; i < given.rows; ++i) {
    if (rows[i] < 0) continue;
    float* to = table.row(rows[i]);
    for (int64_t k = 0; k < given.cols; ++k) to[k] = (adds ? to[k] : 0) + given.row(i)[k];
  }
}

void apply_by_key(KernelArgs& args) {
  const kernels::ConstMatrix given = given_rows(args);
  auto& [rows, gradient] = find_rows(args, args.input(1));
  gradient.resize(given.rows * given.cols);
  int64_t held = 0;
  for (int64_t i = 0; i < given.rows; ++i) {
    if (rows[i] < 0) continue;
    std::copy_n(given.row(i), given.cols, gradient.data() + held * given.cols);
    rows[held++] = rows[i];
  }
  kernels::apply_rows(args.attrs().object<RuleAttr>("rule").rule, args.input(0).number<float>(),
                      trainable_at(args, 0, args.node().resources.size() - 1), given.cols, std::span(rows).first(held),
                      gradient.data());
}

// The first three inputs and results are entries, and result 0 has its ids. Drops those whose id is negative.
void drop_negative(KernelArgs& args) {
  Value& all = args.outputs()[0].value;
  merge_shapes(args.node(), all.shape(), args.input(2).shape());
  const auto splits = checked_splits(args.node(), args.input(1), all.size());
  const float* scales = args.input(2).data<float>().data();
  int64_t* ids = all.mutable_data<int64_t>().data();
  int64_t* kept_splits = args.output(1, {std::ssize(splits)}).mutable_data<int64_t>().data();
  float* kept_scales = args.output(2, all.shape()).mutable_data<float>().data();
  int64_t kept = kept_splits[0] = 0;
  for (size_t row = 0; row + 1 < splits.size(); ++row) {
    for (int64_t i = splits[row], end = splits[row + 1]; i < end; ++i) {
      const int64_t id = ids[i];
      ids[kept] = id;
      kept_scales[kept] = scales[i];
      kept += id >= 0 ? 1 : 0;
    }
    kept_splits[row + 1] = kept;
  }
  for (const size_t result : {0, 2}) args.outputs()[result].value.resize({kept});
}

void find_entries(KernelArgs& args) {
  const auto keys = args.input(0).data<int64_t>();
  index_for(args).find(keys, args.output(0, {std::ssize(keys)}).mutable_data<int64_t>());
  drop_negative(args);
}

void keep_held(KernelArgs& args) {
  const auto rows = args.input(3).data<int64_t>();
  Value& held = args.output(3, {std::ssize(rows)});
  int64_t* held_rows = held.mutable_data<int64_t>().data();
  auto& places = args.scratch<std::vector<int64_t>>();
  places.reserve(args.input(0).size());
  places.resize(rows.size());
  int64_t count = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    held_rows[count] = rows[i];
    places[i] = count | (rows[i] >> 63);  // -1 without a row, and without a branch that nobody could predict.
    count += rows[i] >= 0 ? 1 : 0;
  }
  held.resize({count});
  const auto positions = checked_ids(args.node(), args.input(0), std::ssize(rows));
  std::ranges::transform(positions, args.output(0, {std::ssize(positions)}).mutable_data<int64_t>().begin(),
                         [&](int64_t position) { return places[position]; });
  drop_negative(args);
}

Resources with_keys(const Variables& variables) {
  Resources resources;
  for (const Variable& variable : variables) resources.push_back(variable.resource());
  resources.push_back(rows_of(variables[0])->table->keys.resource());
  return resources;
}

}  // namespace

const OpDef kGather{
    .name = "KeyedGather",
    .effect = Effect::kReads,
    .infer = [](const Node& node) { return Types{{DType::kFloat32, infer_rows(node, 0)}}; },
    .kernel = gather_by_key,
};
const OpDef kScatter{.name = "KeyedScatter", .effect = Effect::kWrites, .infer = infer_write, .kernel = scatter_by_key};
const OpDef kApply{.name = "KeyedApply", .effect = Effect::kWrites, .infer = infer_write, .kernel = apply_by_key};

const OpDef kFindEntries{
    .name = "KeyedFindEntries",
    .effect = Effect::kReads,
    .infer = [](const Node&) { return Types{kLongs, kLongs, kFloats}; },
    .kernel = find_entries,
};
const OpDef kHeldEntries{
    .name = "KeyedHeldEntries",
    .infer = [](const Node&) { return Types{kLongs, kLongs, kFloats, kLongs}; },
    .kernel = keep_held,
};

void expect_resource(const Node& node, size_t i, DType dtype, std::optional<int64_t> width) {
  const VariableResource& variable = variable_of(node, i);
  const Shape wanted = width ? Shape{Shape::kUnknown, *width} : Shape{Shape::kUnknown};
  if (variable.type().dtype == dtype && variable.type().shape.is_compatible_with(wanted)) return;
  node.reject("the variable {} must be {} {}, not {} {}.", quote(variable.name()), dtype, wanted, variable.type().dtype,
              variable.type().shape);
}

void expect_row_for_each(const Node& node, size_t i, const Value& value, int64_t keys) {
  if (value.shape()[0] == keys) return;
  fail<FailedPrecondition>(
      "{} has {} rows, and its keyed table has {} keys. Set or restore a table's variables together.",
      quote(node.resources[i]->name()), value.shape()[0], keys);
}

Tensor gather(const Variable& variable, const Tensor& keys) {
  return make_op(kGather, {keys}, {{"fill", double{rows_of(variable)->fill}}}, with_keys({variable}));
}

Tensor scatter(const Variable& variable, const Tensor& keys, const Tensor& rows, bool adds) {
  return make_op(kScatter, {keys, rows}, {{"adds", adds}}, with_keys({variable}));
}

Tensor apply(const Update& update, const Tensor& keys, const Tensor& rows) {
  return make_op(kApply, {update.learning_rate, keys, rows}, {{"rule", update.rule}}, with_keys(update.variables));
}

void prepare_index(const Node& gather) {
  KeyIndex::of(static_cast<VariableState&>(*gather.resources.back()->eager_state()));
}

}  // namespace reckon::keyed

reckon::OpList reckon::keyed_ops() { return {&keyed::kGather}; }
