// Kernels from a lambda on plain numbers. They allocate nothing, and so suit a single record as well as a batch.
#pragma once

#include <algorithm>
#include <concepts>

#include "ops/checks.h"
#include "ops/strided.h"

namespace reckon {

/// The C++ types for which a kernel is compiled. The op's `infer` refuses the other dtypes.
template <class... Ts>
struct ElementTypes {
  /// Calls `body(T{})` with the type of `dtype`.
  static void visit(DType dtype, const auto& body) { (void)((dtype == kDTypeOf<Ts> && (body(Ts{}), true)) || ...); }
};
using Floats = ElementTypes<float, double>;
using Numbers = ElementTypes<float, int64_t, int32_t, double, uint8_t>;
using Booleans = ElementTypes<bool>;

/// `op`, with integers that wrap around, since C++ leaves a signed overflow undefined.
constexpr auto wrapping(auto op) {
  return [op]<class T>(T x, T y) -> T {
    if constexpr (std::integral<T>) {
      return static_cast<T>(op(static_cast<uint64_t>(x), static_cast<uint64_t>(y)));
    } else {
      return op(x, y);
    }
  };
}

// These two let NaN win.
inline constexpr auto kLargerOf = [](auto x, auto y) { return x >= y || x != x ? x : y; };   // NOLINT(*-redundant-*)
inline constexpr auto kSmallerOf = [](auto x, auto y) { return x <= y || x != x ? x : y; };  // NOLINT(*-redundant-*)

/// out = f(x). The result has the type that `f` returns.
template <class Domain, class F>
Kernel map_kernel(F f) {
  return [f](KernelArgs& args) {
    const Value& x = args.input(0);
    Value& out = args.output(0, x.shape());
    Domain::visit(x.dtype(), [&]<class T>(T) {
      std::ranges::transform(x.data<T>(), out.mutable_data<decltype(f(T{}))>().begin(), f);
    });
  };
}

template <class T, class Result, class F>
void combine_run(const StridedRun& run, const T* x, const T* y, Result* out, F f) {
  const int64_t count = run.count, x_step = run.step[0], y_step = run.step[1];
  // Only float32 repays the time that it takes to compile a vector loop for each case.
  if constexpr (!std::same_as<T, float>) {
    for (int64_t i = 0; i < count; ++i) out[i] = f(x[i & -x_step], y[i & -y_step]);
  } else if (x_step == y_step && x_step == 1) {
    std::transform(x, x + count, y, out, f);
  } else if (x_step == 1) {
    std::transform(x, x + count, out, [f, b = *y](float a) { return f(a, b); });
  } else if (y_step == 1) {
    std::transform(y, y + count, out, [f, a = *x](float b) { return f(a, b); });
  } else {
    std::fill_n(out, count, f(*x, *y));
  }
}

/// out = f(x, y), with broadcasting.
template <class Domain, class F>
Kernel binary_kernel(F f) {
  return [f](KernelArgs& args) {
    const Value &x = args.input(0), &y = args.input(1);
    Value& out = args.output(0, broadcast_shapes(args.node(), x.shape(), y.shape()));
    Domain::visit(x.dtype(), [&]<class T>(T) {
      for_each_broadcast_run(out, {&x, &y}, [&](const StridedRun& run) {
        combine_run(run, &x.data<T>()[run.first[0]], &y.data<T>()[run.first[1]],
                    &out.mutable_data<decltype(f(T{}, T{}))>()[run.at], f);
      });
    });
  };
}

}  // namespace reckon
