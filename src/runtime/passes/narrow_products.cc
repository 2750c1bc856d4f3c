#include "runtime/passes/narrow_products.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "ops/defs.h"

namespace reckon {
namespace {

struct ColumnsRead {
  int64_t first = std::numeric_limits<int64_t>::max();
  int64_t end = 0;

  void add(int64_t from, int64_t count) { first = std::min(first, from), end = std::max(end, from + count); }
};

bool can_narrow(const Node& node) {
  return node.is(kMatMul) && node.types[0].dtype == DType::kFloat32 && node.attrs.get<bool>("transpose_b") &&
         node.types[0].shape[1] != Shape::kUnknown;
}

std::unordered_map<const Node*, ColumnsRead> find_columns_read(const Program& program) {
  std::unordered_map<const Node*, ColumnsRead> read;
  const auto use = [&](const Tensor& tensor, const Node* user) {
    if (!can_narrow(*tensor.node())) return;
    ColumnsRead& columns = read[tensor.node().get()];
    if (user != nullptr && user->is(kSlice) && user->attrs.get<int64_t>("axis") == 1) {
      columns.add(user->attrs.get<int64_t>("first"), user->attrs.get<int64_t>("count"));
    } else {
      columns.add(0, tensor.shape()[1]);
    }
  };
  for (const Tensor& fetch : program.fetches()) use(fetch, nullptr);
  for (const NodePtr& node : program.nodes()) {
    for (const Tensor& input : node->inputs) use(input, node.get());
  }
  return read;
}

}  // namespace

void narrow_products(Program& program) {
  const auto read = find_columns_read(program);
  program.rewrite([&](const NodePtr& node) -> std::optional<Tensors> {
    Attrs attrs;
    if (node->is(kSlice) && node->inputs[0].node()->is(kFusedMatMul)) {
      const auto* left_out = node->inputs[0].node()->attrs.find<int64_t>("first");
      if (left_out == nullptr) return std::nullopt;
      attrs = node->attrs;
      attrs.set("first", attrs.get<int64_t>("first") - *left_out);
      const ControlDependencies after(node->control_inputs);
      return outputs_of(make_node(kSlice, node->inputs, std::move(attrs), {}, node->name));
    }
    const auto found = read.find(node.get());
    if (found == read.end()) return std::nullopt;
    const auto [first, end] = found->second;
    if (end - first == node->types[0].shape[1]) return std::nullopt;
    attrs = node->attrs;
    for (const std::string_view stage : {"bias", "relu", "mask"}) attrs.set(stage, false);
    attrs.set("first", first);
    attrs.set("count", end - first);
    const ControlDependencies after(node->control_inputs);
    return outputs_of(make_node(kFusedMatMul, node->inputs, std::move(attrs), {}, node->name));
  });
}

}  // namespace reckon
