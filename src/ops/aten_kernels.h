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

inline Kernel binary_kernel(at::Tensor (*general)(Aten, Aten)) {
  return [=](KernelArgs& args) {
    broadcast_shapes(args.node(), args.input(0).shape(), args.input(1).shape());
    set_output(args, general(as_aten(args.input(0)), as_aten(args.input(1))));
  };
}

/// Whether broadcasting `part` to `whole` just repeats its elements, as it does for a scalar or a row.
inline bool repeats_to(const Value& part, const Shape& whole) {
  int64_t count = 1;
  for (int from_end = 1; count < part.size(); ++from_end) {
    const int64_t size = part.shape()[part.shape().rank() - from_end];
    if (size != whole[whole.rank() - from_end]) return false;
    count *= size;
  }
  return part.size() > 0;
}

/// out = f(whole, part), with `part` repeated.
template <class F>
void apply_repeating(std::span<const float> whole, std::span<const float> part, std::span<float> out, F f) {
  if (part.size() == 1) {
    std::ranges::transform(whole, out.begin(), [f, y = part[0]](float x) { return f(x, y); });
    return;
  }
  for (size_t first = 0; first < whole.size(); first += part.size()) {
    for (size_t i = 0; i < part.size(); ++i) out[first + i] = f(whole[first + i], part[i]);
  }
}

template <class Direct>
Kernel binary_kernel(at::Tensor (*general)(Aten, Aten), Direct direct) {
  return [=](KernelArgs& args) {
    const Value &x = args.input(0), &y = args.input(1);
    const Shape shape = broadcast_shapes(args.node(), x.shape(), y.shape());
    const int64_t size = x.dtype() == DType::kFloat32 ? shape.num_elements() : -1;
    if (x.size() == size && repeats_to(y, shape)) {
      apply_repeating(x.data<float>(), y.data<float>(), args.output(0, shape).mutable_data<float>(), direct);
    } else if (y.size() == size && repeats_to(x, shape)) {
      apply_repeating(y.data<float>(), x.data<float>(), args.output(0, shape).mutable_data<float>(),
                      [direct](float b, float a) { return direct(a, b); });
    } else {
      set_output(args, general(as_aten(x), as_aten(y)));
    }
  };
}

}  // namespace reckon
