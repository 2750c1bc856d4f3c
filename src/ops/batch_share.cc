#include "ops/batch_share.h"

#include <algorithm>

#include "ops/checks.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

int64_t replicas_of(const Node& node) { return std::max<int64_t>(std::ssize(mirrors_of(node)), 1); }

void expect_batch_rows(const Node& node, int64_t found, int64_t rows) {
  if (found == rows || found == Shape::kUnknown || rows == Shape::kUnknown) return;
  fail(
      "The batch has {} rows, and one of its tensors has {}, so it cannot be split among {} devices. Each feature and "
      "label needs a row for each example.",
      rows, found, replicas_of(node));
}

Types infer_share(const Node& node) {
  const int64_t replicas = replicas_of(node);
  if (node.inputs.size() == 1) return {node.inputs[0].type()};
  Types types;
  for (size_t i = 1; i < node.inputs.size(); ++i) types.push_back(node.inputs[i].type());
  if (replicas == 1) return types;

  const bool is_ragged = types.size() == 2;
  const int64_t rows = node.inputs[0].has_value() ? node.inputs[0].item<int64_t>() : Shape::kUnknown;
  expect_batch_rows(node, is_ragged ? rows_of_splits(types[1].shape) : types[0].shape[0], rows);
  const int64_t own = rows == Shape::kUnknown || is_ragged ? Shape::kUnknown : rows / replicas;
  for (auto& [dtype, shape] : types) shape = shape.has_rank() ? shape.with(0, own) : shape;
  return types;
}

void take_rows(KernelArgs& args, const Value& from, int64_t first, int64_t end) {
  Value& out = args.output(0, from.shape().with(0, end - first));
  out.copy_elements(0, from, first * from.shape().slice(1).num_elements(), out.size());
}

void take_share(KernelArgs& args) {
  const int64_t replicas = replicas_of(args.node()), rows = args.input(0).number<int64_t>();
  if (replicas == 1) {
    const size_t skipped = args.num_inputs() - args.outputs().size();
    for (size_t i = 0; i < args.outputs().size(); ++i) args.forward(i, args.input(skipped + i));
    return;
  }
  const auto boundary = [&](int64_t replica) { return (rows * replica + replicas - 1) / replicas; };
  const auto replica = args.attrs().get<int64_t>("replica");
  int64_t first = boundary(replica), end = boundary(replica + 1);
  if (args.num_inputs() == 1) {
    args.output(0, {}).mutable_data<int64_t>()[0] = end - first;
    return;
  }
  if (first == end) std::tie(first, end) = std::pair(0, std::min<int64_t>(rows, 1));

  const Value& values = args.input(1);
  if (args.num_inputs() == 2) {
    if (values.shape().rank() == 0) return args.output(0, {}).copy_from(values);
    expect_batch_rows(args.node(), values.shape()[0], rows);
    return take_rows(args, values, first, end);
  }
  const auto splits = checked_splits(args.node(), args.input(2), values.shape()[0]);
  expect_batch_rows(args.node(), std::ssize(splits) - 1, rows);
  take_rows(args, values, splits[first], splits[end]);
  std::ranges::transform(splits.subspan(first, end - first + 1),
                         args.output(1, {end - first + 1}).mutable_data<int64_t>().begin(),
                         [&](int64_t split) { return split - splits[first]; });
}

std::optional<Tensor> rows_in(const Nest& nest) {
  if (nest.kind() == Nest::Kind::kRagged) return dimension(nest.ragged().row_splits, 0) - 1;
  if (nest.kind() == Nest::Kind::kTensor && nest.tensor().shape().rank() > 0) return dimension(nest, 0);
  for (const Nest& item : nest.items()) {
    if (std::optional<Tensor> rows = rows_in(item)) return rows;
  }
  return std::nullopt;
}

void append_shares(const Nest& nest, const Tensor& rows, const Attrs& attrs, Tensors& shares) {
  for (const Nest& item : nest.items()) append_shares(item, rows, attrs, shares);
  if (nest.kind() != Nest::Kind::kTensor && nest.kind() != Nest::Kind::kRagged) return;
  Tensors inputs = nest.flatten();
  if (inputs[0].shape().rank() == 0) return shares.push_back(inputs[0]);
  inputs.insert(inputs.begin(), rows);
  std::ranges::copy(outputs_of(make_node(kShareBatch, std::move(inputs), attrs)), std::back_inserter(shares));
}

}  // namespace

const OpDef kShareBatch{.name = "ShareBatch", .infer = infer_share, .kernel = take_share};

Tensor rows_of_batch(const Nest& batch) { return rows_in(batch).value_or(int64_t{1}); }

BatchShare share_batch(const Nest& batch, const std::vector<Device>& devices) {
  const Tensor rows = rows_of_batch(batch);
  if (rows.has_value()) expect_even_shares(rows.item<int64_t>(), devices.size());
  const Attrs attrs{{"replica", int64_t{0}}, {"devices", std::make_shared<Mirrors>(devices)}};
  Tensors shares;
  append_shares(batch, rows, attrs, shares);
  return {batch.with_tensors(shares), make_op(kShareBatch, {rows}, attrs)};
}

void expect_even_shares(int64_t batch_size, size_t devices) {
  const auto count = static_cast<int64_t>(devices);
  if (count < 2 || batch_size % count == 0) return;
  fail("The batch size, {}, does not divide evenly among the {} devices. Make it a multiple of {}, such as {}.",
       batch_size, count, count, (batch_size / count + 1) * count);
}

}  // namespace reckon
