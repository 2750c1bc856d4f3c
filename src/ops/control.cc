#include "reckon/ops/control.h"

#include "graph/function.h"
#include "ops/checks.h"
#include "ops/families.h"
#include "reckon/graph/graph.h"

namespace reckon {
namespace {

const OpDef kGroup{.name = "NoOp", .infer = no_result, .kernel = [](KernelArgs&) {}};

const OpDef kPlaceholderWithDefault{
    .name = "PlaceholderWithDefault",
    .infer =
        [](const Node& node) {
          const auto& shape = node.attrs.get<Shape>("shape");
          merge_shapes(node, node.shape(0), shape);
          return Types{{node.dtype(0), shape}};
        },
    .kernel =
        [](KernelArgs& args) {
          merge_shapes(args.node(), args.input(0).shape(), args.attrs().get<Shape>("shape"));
          args.forward(0, args.input(0));
        },
    .gradient = pass_gradient,
};

}  // namespace

Tensor placeholder(DType dtype, const Shape& shape, std::string_view name) {
  return make_placeholder({dtype, shape}, name);
}

Tensor placeholder_with_default(const Tensor& value, const Shape& shape, std::string_view name) {
  return {make_node(kPlaceholderWithDefault, {value}, {{"shape", shape}}, {}, name), 0};
}

Tensor group(const Tensors& ops) {
  const ControlDependencies after(ops);
  return make_op(kGroup, {});
}

OpList control_ops() { return {&kGroup, &kPlaceholderWithDefault}; }

}  // namespace reckon
