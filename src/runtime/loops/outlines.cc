#include "runtime/loops/outlines.h"

#include <algorithm>

#include "device/twins.h"
#include "ops/checks.h"
#include "ops/reduction.h"

namespace reckon {
namespace {

Value hollow(const Shape& shape) { return {DType::kFloat32, shape, nullptr}; }

// The node whose shape is worked out, in whose name mistakes are reported.
struct Outlined : AttrObject {
  NodePtr node;
};

// The shape of a Sum, or else that which its inputs broadcast to.
const OpDef kOutline{
    .name = "Outline",
    .kernel =
        [](KernelArgs& args) {
          const Node& node = *args.attrs().object<Outlined>("of").node;
          Shape shape = args.input(0).shape();
          for (size_t i = 1; i < args.num_inputs(); ++i) shape = broadcast_shapes(node, shape, args.input(i).shape());
          if (const bool* keepdims = node.attrs.find<bool>("keepdims")) {
            shape = reduced_shape(shape, reduced_axes(node, shape.rank()), *keepdims);
          }
          auto& outline = args.scratch<Value>();
          if (!outline.has_value() || outline.shape() != shape) outline = hollow(shape);
          args.forward(0, outline);
        },
};

}  // namespace

Outlines::Outlines(const std::vector<NodePtr>& nodes, const LoopCandidates& candidates) : candidates_(candidates) {
  for (const NodePtr& node : nodes) {
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      Tensor& input = node->inputs[i];
      if (candidates.find(*input.node()) != nullptr && abilities_of(*node).need(i) == Need::kShape) input = of(input);
    }
    if (const LoopCandidate* candidate = candidates.find(*node)) outlines_[node.get()] = derive(*node, candidate->role);
  }
}

Tensor Outlines::of(const Tensor& tensor) const {
  const auto found = outlines_.find(tensor.node().get());
  return found == outlines_.end() ? tensor : found->second;
}

Tensor Outlines::derive(const Node& node, const LoopRole& role) const {
  const Shape& shape = node.types[0].shape;
  const bool is_sum = node.op->name == "Sum";
  if (node.op->name.ends_with("Like")) return of(node.inputs[1]);
  // A view's own kernel needs no elements, and checks its sizes.
  const bool is_own_rule = role.kind == LoopRole::kView && !is_sum;
  if (shape.is_fully_defined() && (!is_own_rule || node.shape(0).is_fully_defined())) return to_tensor(hollow(shape));

  const auto outline = std::make_shared<Node>(node);
  std::erase_if(outline->control_inputs, [&](const Tensor& edge) { return candidates_.find(*edge.node()) != nullptr; });
  for (Tensor& input : outline->inputs) input = of(input);
  if (is_own_rule) return {outline, 0};

  outline->inputs.resize(role.reads);
  const Tensors& operands = outline->inputs;
  for (const Tensor& operand : operands) {
    const auto adds_nothing = [&](const Tensor& other) {
      return id_of(other) == id_of(operand) || (other.shape().is_fully_defined() && other.shape().rank() <= 1 &&
                                                (other.shape().num_elements() == 1 || shape.back() > 1));
    };
    const bool may_stand_in = !is_sum && outline->control_inputs.empty() && operand.shape() == shape;
    if (may_stand_in && std::ranges::all_of(operands, adds_nothing)) return operand;
  }
  const auto outlined = std::make_shared<Outlined>();
  outlined->node = without_edges(node);
  outline->op = &kOutline;
  outline->attrs = {{"of", outlined}};
  return {outline, 0};
}

}  // namespace reckon
