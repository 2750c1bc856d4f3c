// Element-wise arithmetic on two operands.
#include <cmath>

#include "ops/broadcast.h"
#include "ops/elementwise.h"
#include "ops/families.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

Types broadcast_floats(const Node& node) {
  expect_float(node, 0);
  return broadcast_numbers(node);
}

using Partial = Tensor (*)(const GradArgs&);

// A rule from the gradient for each operand, as it is before broadcasting is undone.
GradientFn partials(Partial for_x, Partial for_y) {
  return [=](const GradArgs& args) {
    return Tensors{args.needs(0) ? sum_like(for_x(args), args.input(0)) : Tensor(),
                   args.needs(1) ? sum_like(for_y(args), args.input(1)) : Tensor()};
  };
}

Tensor unchanged(const GradArgs& args) { return args.upstream(); }

const OpDef kAdd{
    .name = "AddV2",
    .infer = broadcast_numbers,
    .kernel = binary_kernel<Numbers>(wrapping(std::plus())),
    .gradient = partials(unchanged, unchanged),
};

const OpDef kSub{
    .name = "Sub",
    .infer = broadcast_numbers,
    .kernel = binary_kernel<Numbers>(wrapping(std::minus())),
    .gradient = partials(unchanged, [](const GradArgs& args) { return -args.upstream(); }),
};

const OpDef kMul{
    .name = "Mul",
    .infer = broadcast_numbers,
    .kernel = binary_kernel<Numbers>(wrapping(std::multiplies())),
    .gradient = partials([](const GradArgs& args) { return args.upstream() * args.input(1); },
                         [](const GradArgs& args) { return args.upstream() * args.input(0); }),
};

GradientFn quotient_gradient(Tensor (*quotient)(const Tensor&, const Tensor&)) {
  return [=](const GradArgs& args) {
    const Tensor dx = quotient(args.upstream(), args.input(1));
    return Tensors{sum_like(dx, args.input(0)),
                   args.needs(1) ? sum_like(-dx * args.output(), args.input(1)) : Tensor()};
  };
}

const OpDef kDiv{
    .name = "RealDiv",
    .infer = broadcast_floats,
    .kernel = binary_kernel<Floats>(std::divides()),
    .gradient = quotient_gradient(divide),
};

const OpDef kDivNoNan{
    .name = "DivNoNan",
    .infer = broadcast_floats,
    .kernel = binary_kernel<Floats>([](auto x, auto y) { return y == 0 ? 0 : x / y; }),
    .gradient = quotient_gradient(divide_no_nan),
};

// The remainder with the sign of `x`. The processor traps on the lowest integer divided by -1.
template <class T>
T truncated_remainder(std::string_view op, T x, T y) {
  if constexpr (std::floating_point<T>) {
    return std::fmod(x, y);
  } else {
    if (y == 0) fail("{}: the integer {} cannot be divided by 0.", op, x);
    return int64_t{y} == -1 ? 0 : x % y;
  }
}

template <class T>
bool has_other_sign(T remainder, T y) {
  return remainder != 0 && (remainder < T{0}) != (y < T{0});
}

const OpDef kFloorDiv{
    .name = "FloorDiv",
    .infer = broadcast_numbers,
    .kernel = binary_kernel<Numbers>([]<class T>(T x, T y) -> T {
      if constexpr (std::floating_point<T>) {
        return std::floor(x / y);
      } else {
        const bool rounds_down = has_other_sign(truncated_remainder("FloorDiv", x, y), y);
        return int64_t{y} == -1 ? wrapping(std::multiplies())(x, y) : x / y - rounds_down;
      }
    }),
    .gradient = zero_gradient,
};

const OpDef kFloorMod{
    .name = "FloorMod",
    .infer = broadcast_numbers,
    .kernel = binary_kernel<Numbers>([]<class T>(T x, T y) -> T {
      const T remainder = truncated_remainder("FloorMod", x, y);
      return has_other_sign(remainder, y) ? remainder + y : remainder;
    }),
    .gradient = partials(
        unchanged, [](const GradArgs& args) { return -args.upstream() * floor_div(args.input(0), args.input(1)); }),
};

const OpDef kPow{
    .name = "Pow",
    .infer = broadcast_numbers,
    .kernel = binary_kernel<Numbers>([]<class T>(T x, T y) -> T {
      if constexpr (std::floating_point<T>) {
        return std::pow(x, y);
      } else {
        if (int64_t{y} < 0) fail("Pow: the integer {} has no power {}. Use cast().", x, y);
        uint64_t result = 1;
        for (uint64_t base = x, bits = y; bits > 0; bits /= 2, base *= base) result *= bits % 2 == 1 ? base : 1;
        return static_cast<T>(result);
      }
    }),
    .gradient = partials(
        [](const GradArgs& args) { return args.upstream() * args.input(1) * pow(args.input(0), args.input(1) - 1); },
        // A base that is not positive has no logarithm, and its exponent gets 0, as in TF.
        [](const GradArgs& args) {
          return args.upstream() * args.output() * log(where(greater(args.input(0), 0), args.input(0), 1));
        }),
};

// Where the operands are equal the first one gets the gradient, as in TF.
GradientFn choice_gradient(Tensor (*first_is_chosen)(const Tensor&, const Tensor&)) {
  return [=](const GradArgs& args) {
    const Tensor first = first_is_chosen(args.input(0), args.input(1));
    return Tensors{sum_like(where(first, args.upstream(), 0), args.input(0)),
                   sum_like(where(first, 0, args.upstream()), args.input(1))};
  };
}

const OpDef kMaximum{
    .name = "Maximum",
    .infer = broadcast_numbers,
    .kernel = binary_kernel<Numbers>(kLargerOf),
    .gradient = choice_gradient(greater_equal),
};

const OpDef kMinimum{
    .name = "Minimum",
    .infer = broadcast_numbers,
    .kernel = binary_kernel<Numbers>(kSmallerOf),
    .gradient = choice_gradient(less_equal),
};

}  // namespace

Tensor add(const Tensor& x, const Tensor& y) { return make_op(kAdd, same_type(x, y)); }
Tensor subtract(const Tensor& x, const Tensor& y) { return make_op(kSub, same_type(x, y)); }
Tensor multiply(const Tensor& x, const Tensor& y) { return make_op(kMul, same_type(x, y)); }
Tensor divide(const Tensor& x, const Tensor& y) { return make_op(kDiv, same_type(x, y)); }
Tensor divide_no_nan(const Tensor& x, const Tensor& y) { return make_op(kDivNoNan, same_type(x, y)); }
Tensor floor_div(const Tensor& x, const Tensor& y) { return make_op(kFloorDiv, same_type(x, y)); }
Tensor floor_mod(const Tensor& x, const Tensor& y) { return make_op(kFloorMod, same_type(x, y)); }
Tensor pow(const Tensor& x, const Tensor& y) { return make_op(kPow, same_type(x, y)); }
Tensor squared_difference(const Tensor& x, const Tensor& y) { return square(x - y); }
Tensor maximum(const Tensor& x, const Tensor& y) { return make_op(kMaximum, same_type(x, y)); }
Tensor minimum(const Tensor& x, const Tensor& y) { return make_op(kMinimum, same_type(x, y)); }

Tensor clip_by_value(const Tensor& x, const Tensor& lowest, const Tensor& highest) {
  return maximum(minimum(x, highest), lowest);
}

OpList arithmetic_ops() {
  return {&kAdd, &kSub, &kMul, &kDiv, &kDivNoNan, &kFloorDiv, &kFloorMod, &kPow, &kMaximum, &kMinimum};
}

}  // namespace reckon
