// Element-wise functions of one operand.
#include "reckon/ops/math.h"

#include <cmath>
#include <numbers>

#include "ops/aten_kernels.h"
#include "ops/elementwise.h"
#include "ops/families.h"

namespace reckon {
namespace {

Types same_as_number_input(const Node& node) {
  expect_number(node, 0);
  return same_as_input(node);
}

const OpDef kNeg{
    .name = "Neg",
    .infer = same_as_number_input,
    .kernel = map_kernel<Numbers>([]<class T>(T x) { return wrapping(std::multiplies())(static_cast<T>(-1), x); }),
    .gradient = [](const GradArgs& args) { return Tensors{-args.upstream()}; },
};

const OpDef kAbs{
    .name = "Abs",
    .infer = same_as_number_input,
    .kernel = map_kernel<Numbers>([]<class T>(T x) -> T { return x > 0 ? x : wrapping(std::minus())(T{0}, x); }),
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream() * sign(args.input(0))}; },
};

const OpDef kSign{
    .name = "Sign",
    .infer = same_as_number_input,
    .kernel = map_kernel<Numbers>([]<class T>(T x) -> T { return std::isnan(x) ? x : (T{0} < x) - (x < T{0}); }),
    .gradient = zero_gradient,
};

template <class F>
OpDef rounding_op(std::string_view name, F f) {
  return {.name = name, .infer = same_as_float_input, .kernel = map_kernel<Floats>(f), .gradient = zero_gradient};
}

const OpDef kFloor = rounding_op("Floor", [](auto x) { return std::floor(x); });
const OpDef kCeil = rounding_op("Ceil", [](auto x) { return std::ceil(x); });
const OpDef kRound = rounding_op("Round", [](auto x) { return std::nearbyint(x); });

const OpDef kSquare{
    .name = "Square",
    .infer = same_as_number_input,
    .kernel = map_kernel<Numbers>([](auto x) { return wrapping(std::multiplies())(x, x); }),
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream() * (args.input(0) * 2)}; },
};

const OpDef kSqrt{
    .name = "Sqrt",
    .infer = same_as_float_input,
    .kernel = map_kernel<Floats>([](auto x) { return std::sqrt(x); }),
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream() * 0.5 / args.output()}; },
};

const OpDef kRsqrt{
    .name = "Rsqrt",
    .infer = same_as_float_input,
    .kernel = map_kernel<Floats>([](auto x) { return 1 / std::sqrt(x); }),
    .gradient =
        [](const GradArgs& args) { return Tensors{args.upstream() * -0.5 * args.output() * square(args.output())}; },
};

const OpDef kExp{
    .name = "Exp",
    .infer = same_as_float_input,
    .kernel = unary_kernel([](Aten x) { return x.exp(); }),
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream() * args.output()}; },
};

const OpDef kExpm1{
    .name = "Expm1",
    .infer = same_as_float_input,
    .kernel = map_kernel<Floats>([](auto x) { return std::expm1(x); }),
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream() * exp(args.input(0))}; },
};

const OpDef kLog{
    .name = "Log",
    .infer = same_as_float_input,
    .kernel = unary_kernel([](Aten x) { return x.log(); }),
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream() / args.input(0)}; },
};

const OpDef kLog1p{
    .name = "Log1p",
    .infer = same_as_float_input,
    .kernel = map_kernel<Floats>([](auto x) { return std::log1p(x); }),
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream() / (args.input(0) + 1)}; },
};

const OpDef kSin{
    .name = "Sin",
    .infer = same_as_float_input,
    .kernel = map_kernel<Floats>([](auto x) { return std::sin(x); }),
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream() * cos(args.input(0))}; },
};

const OpDef kCos{
    .name = "Cos",
    .infer = same_as_float_input,
    .kernel = map_kernel<Floats>([](auto x) { return std::cos(x); }),
    .gradient = [](const GradArgs& args) { return Tensors{-args.upstream() * sin(args.input(0))}; },
};

const OpDef kErf{
    .name = "Erf",
    .infer = same_as_float_input,
    .kernel = unary_kernel([](Aten x) { return x.erf(); }),
    .gradient =
        [](const GradArgs& args) {
          return Tensors{args.upstream() * (2 * std::numbers::inv_sqrtpi) * exp(-square(args.input(0)))};
        },
};

}  // namespace

Tensor negative(const Tensor& x) { return make_op(kNeg, {x}); }
Tensor abs(const Tensor& x) { return make_op(kAbs, {x}); }
Tensor sign(const Tensor& x) { return make_op(kSign, {x}); }
Tensor floor(const Tensor& x) { return is_integer(x.dtype()) ? x : make_op(kFloor, {x}); }
Tensor ceil(const Tensor& x) { return is_integer(x.dtype()) ? x : make_op(kCeil, {x}); }
Tensor round(const Tensor& x) { return is_integer(x.dtype()) ? x : make_op(kRound, {x}); }
Tensor square(const Tensor& x) { return make_op(kSquare, {x}); }
Tensor reciprocal(const Tensor& x) { return 1 / x; }
Tensor sqrt(const Tensor& x) { return make_op(kSqrt, {x}); }
Tensor rsqrt(const Tensor& x) { return make_op(kRsqrt, {x}); }
Tensor exp(const Tensor& x) { return make_op(kExp, {x}); }
Tensor expm1(const Tensor& x) { return make_op(kExpm1, {x}); }
Tensor log(const Tensor& x) { return make_op(kLog, {x}); }
Tensor log1p(const Tensor& x) { return make_op(kLog1p, {x}); }
Tensor sin(const Tensor& x) { return make_op(kSin, {x}); }
Tensor cos(const Tensor& x) { return make_op(kCos, {x}); }
Tensor erf(const Tensor& x) { return make_op(kErf, {x}); }

OpList math_ops() {
  return {&kNeg,   &kAbs, &kSign,  &kFloor, &kCeil,  &kRound, &kSquare, &kSqrt,
          &kRsqrt, &kExp, &kExpm1, &kLog,   &kLog1p, &kSin,   &kCos,    &kErf};
}

}  // namespace reckon
