// Forward, Relu(BiasAdd(MatMul)) becomes one node. Backward, so does ReluGrad(MatMul): the gradient for a layer's input
// passes through the previous layer's ReLU as it is stored.
#include "ops/defs.h"
#include "runtime/passes/narrow_products.h"
#include "runtime/passes/passes.h"

namespace reckon {
namespace {

bool has(const Node& product, std::string_view stage) {
  return product.is(kFusedMatMul) && product.attrs.get<bool>(stage);
}

// The kernel applies the bias and then the ReLU or the mask, so they must come in that order.
std::optional<std::string_view> stage_for(const Node& node, const Node& product) {
  if (has(product, "relu") || has(product, "mask")) return std::nullopt;
  if (node.is(kBiasAdd) && !has(product, "bias")) return "bias";
  if (node.is(kRelu)) return "relu";
  if (node.is(kReluGrad)) return "mask";
  return std::nullopt;
}

}  // namespace

void fuse_dense(Program& program) {
  program.rewrite([&](const NodePtr& node) -> std::optional<Tensors> {
    if (node->inputs.empty() || node->dtype(0) != DType::kFloat32 || !program.has_one_use(node->inputs[0])) {
      return std::nullopt;
    }
    const Node& product = *node->inputs[0].node();
    if (!product.is(kMatMul) && !product.is(kFusedMatMul)) return std::nullopt;
    const auto added = stage_for(*node, product);
    if (!added) return std::nullopt;

    Tensors inputs = product.inputs;
    inputs.insert(inputs.end(), node->inputs.begin() + 1, node->inputs.end());
    Attrs attrs = product.attrs;
    for (const std::string_view stage : {"bias", "relu", "mask"}) {
      attrs.set(stage, stage == added || has(product, stage));
    }
    const ControlDependencies after_product(product.control_inputs), after_node(node->control_inputs);
    return outputs_of(make_node(kFusedMatMul, std::move(inputs), std::move(attrs), {}, product.name));
  });
  narrow_products(program);
}

}  // namespace reckon
