#include "reckon/ops/control.h"

#include "graph/function.h"
#include "ops/checks.h"
#include "reckon/graph/graph.h"

namespace reckon {
namespace {

const OpDef kGroup{.name = "NoOp", .infer = no_result, .kernel = [](KernelArgs&) {}};

}  // namespace

Tensor placeholder(DType dtype, const Shape& shape, std::string_view name) {
  return make_placeholder({dtype, shape}, name);
}

Tensor group(const Tensors& ops) {
  const ControlDependencies after(ops);
  return make_op(kGroup, {});
}

}  // namespace reckon
