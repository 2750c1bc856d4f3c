// Kernels from one-line lambdas. ATen handles every dtype and shape. An op that is in a steady training step adds a
// lambda on plain floats, which skips ATen's dispatch and allocation in the common cases.
#pragma once

#include <algorithm>

#include "ops/checks.h"
#include "tensor/aten.h"

namespace reckon {

using Aten = const at::Tensor&;

inline void set_output(KernelArgs& args, const at::Tensor& result) {
  copy_from_aten(result, args.output(0, shape_of(result)));
}

inline Kernel unary_kernel(at::Tensor (*general)(Aten)) {
  return [=](KernelArgs& args) { set_output(args, general(as_aten(args.input(0)))); };
}

template <class Direct>
Kernel unary_kernel(at::Tensor (*general)(Aten), Direct direct) {
  return [=](KernelArgs& args) {
    const Value& x = args.input(0);
    if (x.dtype() != DType::kFloat32) return set_output(args, general(as_aten(x)));
    std::ranges::transform(x.data<float>(), args.output(0, x.shape()).mutable_data<float>().begin(), direct);
  };
}

}  // namespace reckon
