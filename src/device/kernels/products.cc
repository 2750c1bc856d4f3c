// Twins of the matrix products.
#include <ATen/ops/einsum.h>
#include <ATen/ops/threshold_backward.h>

#include <algorithm>
#include <string>

#include "device/call.h"
#include "ops/checks.h"

namespace reckon {
namespace {

at::Tensor operand(const DeviceCall& call, size_t i) {
  return call.attrs().get<bool>(i == 0 ? "transpose_a" : "transpose_b") ? call[i].t() : call[i];
}

at::Tensor plain_product(DeviceCall& call) { return operand(call, 0).mm(operand(call, 1)); }

at::Tensor fused_product(DeviceCall& call) {
  if (const auto* first = call.attrs().find<int64_t>("first")) {
    return operand(call, 0).mm(operand(call, 1).narrow(1, *first, call.result_shape()[1]));
  }
  const bool has_bias = call.attrs().get<bool>("bias");
  if (has_bias) merge_shapes(call.node(), call.shape(2), {call.result_shape()[1]});
  at::Tensor product = has_bias ? call[2].addmm(operand(call, 0), operand(call, 1)) : plain_product(call);
  if (call.attrs().get<bool>("relu")) product.relu_();
  return call.attrs().get<bool>("mask") ? at::threshold_backward(product, call[call.size() - 1], 0) : product;
}

// A gradient's result may have labels that no operand has, along which it repeats, and axes of size 1 that were
// broadcast, over which it sums. If it has a label twice it is a diagonal, and that is left to the host.
at::Tensor contraction(DeviceCall& call) {
  const auto &a = call.attrs().get<std::string>("a"), &b = call.attrs().get<std::string>("b");
  const auto& result = call.attrs().get<std::string>("result");
  if (std::ranges::any_of(result, [&](char label) { return std::ranges::count(result, label) > 1; })) {
    call.run_on_host();
    return {};
  }
  const std::string known = a + b;
  const auto in_letters = [&](std::string labels) {
    std::erase_if(labels, [&](char label) { return known.find(label) == std::string::npos; });
    for (char& label : labels) label = static_cast<char>('a' + known.find(label));
    return labels;
  };
  at::Tensor product = at::einsum(in_letters(a) + "," + in_letters(b) + "->" + in_letters(result), {call[0], call[1]});
  for (int axis = 0; axis < std::ssize(result); ++axis) {
    if (known.find(result[axis]) == std::string::npos) product = product.unsqueeze(axis);
    if (product.size(axis) > call.result_shape()[axis]) product = product.sum(axis, /*keepdim=*/true);
  }
  return product.expand(sizes_of(call.result_shape()));
}

}  // namespace

DeviceKernels product_kernels() {
  return {
      {"MatMul", "d", plain_product, DeviceKernel::kHeavy},
      {"FusedMatMul", "d", fused_product, DeviceKernel::kHeavy},
      {"Einsum", "dds", contraction, DeviceKernel::kHeavy},
      {"BatchMatMul", "dds", contraction, DeviceKernel::kHeavy},
      {"Tensordot", "dds", contraction, DeviceKernel::kHeavy},
  };
}

}  // namespace reckon
