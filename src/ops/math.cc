// Element-wise arithmetic and comparisons.
#include "reckon/ops/math.h"

#include <cmath>
#include <numbers>

#include "ops/aten_kernels.h"
#include "ops/broadcast.h"

namespace reckon {
namespace {

Types broadcast_floats(const Node& node) {
  expect_float(node, 0);
  return broadcast_numbers(node);
}

Types same_as_number_input(const Node& node) {
  expect_number(node, 0);
  return same_as_input(node);
}

Types comparison(const Node& node) {
  expect_same_dtype(node, 0, 1);
  return {{DType::kBool, broadcast_shapes(node, node.shape(0), node.shape(1))}};
}

Types ordering(const Node& node) {
  expect_number(node, 0);
  return comparison(node);
}

Tensors for_operands(const GradArgs& args, const Tensor& dx, const Tensor& dy) {
  return {sum_like(dx, args.input(0)), sum_like(dy, args.input(1))};
}

// Where the operands are equal the first one gets the gradient, as in TF.
Tensors for_chosen_operand(const GradArgs& args, const Tensor& first_is_chosen) {
  return for_operands(args, where(first_is_chosen, args.upstream(), 0), where(first_is_chosen, 0, args.upstream()));
}

const OpDef kAdd{
    .name = "AddV2",
    .infer = broadcast_numbers,
    .kernel = binary_kernel([](Aten x, Aten y) { return x.add(y); }, std::plus()),
    .gradient = [](const GradArgs& args) { return for_operands(args, args.upstream(), args.upstream()); },
};

const OpDef kSub{
    .name = "Sub",
    .infer = broadcast_numbers,
    .kernel = binary_kernel([](Aten x, Aten y) { return x.sub(y); }, std::minus()),
    .gradient = [](const GradArgs& args) { return for_operands(args, args.upstream(), -args.upstream()); },
};

const OpDef kMul{
    .name = "Mul",
    .infer = broadcast_numbers,
    .kernel = binary_kernel([](Aten x, Aten y) { return x.mul(y); }, std::multiplies()),
    .gradient =
        [](const GradArgs& args) {
          return for_operands(args, args.upstream() * args.input(1), args.upstream() * args.input(0));
        },
};

GradientFn quotient_gradient(Tensor (*quotient)(const Tensor&, const Tensor&)) {
  return [=](const GradArgs& args) {
    const Tensor dx = quotient(args.upstream(), args.input(1));
    return for_operands(args, dx, -dx * args.output());
  };
}

const OpDef kDiv{
    .name = "RealDiv",
    .infer = broadcast_floats,
    .kernel = binary_kernel([](Aten x, Aten y) { return x.div(y); }, std::divides()),
    .gradient = quotient_gradient(divide),
};

const OpDef kDivNoNan{
    .name = "DivNoNan",
    .infer = broadcast_floats,
    .kernel = binary_kernel([](Aten x, Aten y) { return x.div(y).masked_fill(y.eq(0), 0); },
                            [](float x, float y) { return y == 0 ? 0 : x / y; }),
    .gradient = quotient_gradient(divide_no_nan),
};

const OpDef kMaximum{
    .name = "Maximum",
    .infer = broadcast_numbers,
    .kernel = binary_kernel([](Aten x, Aten y) { return x.maximum(y); },
                            [](float x, float y) { return x >= y || std::isnan(x) ? x : y; }),
    .gradient =
        [](const GradArgs& args) { return for_chosen_operand(args, greater_equal(args.input(0), args.input(1))); },
};

const OpDef kMinimum{
    .name = "Minimum",
    .infer = broadcast_numbers,
    .kernel = binary_kernel([](Aten x, Aten y) { return x.minimum(y); }),
    .gradient = [](const GradArgs& args) { return for_chosen_operand(args, less_equal(args.input(0), args.input(1))); },
};

const OpDef kNeg{
    .name = "Neg",
    .infer = same_as_number_input,
    .kernel = unary_kernel([](Aten x) { return x.neg(); }, std::negate()),
    .gradient = [](const GradArgs& args) { return Tensors{-args.upstream()}; },
};

const OpDef kSquare{
    .name = "Square",
    .infer = same_as_number_input,
    .kernel = unary_kernel([](Aten x) { return x.square(); }, [](float x) { return x * x; }),
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream() * (args.input(0) * 2)}; },
};

const OpDef kSqrt{
    .name = "Sqrt",
    .infer = same_as_float_input,
    .kernel = unary_kernel([](Aten x) { return x.sqrt(); }),
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream() * 0.5 / args.output()}; },
};

const OpDef kRsqrt{
    .name = "Rsqrt",
    .infer = same_as_float_input,
    .kernel = unary_kernel([](Aten x) { return x.rsqrt(); }, [](float x) { return 1 / std::sqrt(x); }),
    .gradient =
        [](const GradArgs& args) { return Tensors{args.upstream() * -0.5 * args.output() * square(args.output())}; },
};

const OpDef kExp{
    .name = "Exp",
    .infer = same_as_float_input,
    .kernel = unary_kernel([](Aten x) { return x.exp(); }),
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream() * args.output()}; },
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
    .kernel = unary_kernel([](Aten x) { return x.log1p(); }, [](float x) { return std::log1p(x); }),
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream() / (args.input(0) + 1)}; },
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

void compare_strings(KernelArgs& args, bool if_equal) {
  const Value &x = args.input(0), &y = args.input(1);
  const Shape shape = broadcast_shapes(args.node(), x.shape(), y.shape());
  const auto out = args.output(0, shape).mutable_data<bool>();
  if (!out.empty() && !(repeats_to(x, shape) && repeats_to(y, shape))) {
    args.node().reject("strings broadcast only along leading axes, and the shapes are {} and {}.", x.shape(),
                       y.shape());
  }
  for (int64_t i = 0; i < std::ssize(out); ++i) out[i] = (x.string(i % x.size()) == y.string(i % y.size())) == if_equal;
}

Kernel equality_kernel(bool if_equal, at::Tensor (*general)(Aten, Aten)) {
  return [=, numbers = binary_kernel(general)](KernelArgs& args) {
    args.input(0).dtype() == DType::kString ? compare_strings(args, if_equal) : numbers(args);
  };
}

const OpDef kEqual{
    .name = "Equal",
    .infer = comparison,
    .kernel = equality_kernel(true, [](Aten x, Aten y) { return x.eq(y); }),
};

const OpDef kNotEqual{
    .name = "NotEqual",
    .infer = comparison,
    .kernel = equality_kernel(false, [](Aten x, Aten y) { return x.ne(y); }),
};

const OpDef kLess{
    .name = "Less",
    .infer = ordering,
    .kernel = binary_kernel([](Aten x, Aten y) { return x.lt(y); }),
};

const OpDef kLessEqual{
    .name = "LessEqual",
    .infer = ordering,
    .kernel = binary_kernel([](Aten x, Aten y) { return x.le(y); }),
};

const OpDef kSelect{
    .name = "SelectV2",
    .infer =
        [](const Node& node) {
          expect_dtype(node, 0, DType::kBool);
          expect_number(node, 1);
          expect_same_dtype(node, 1, 2);
          return Types{{node.dtype(1),
                        broadcast_shapes(node, node.shape(0), broadcast_shapes(node, node.shape(1), node.shape(2)))}};
        },
    .kernel =
        [](KernelArgs& args) {
          const Value &condition = args.input(0), &x = args.input(1), &y = args.input(2);
          broadcast_shapes(args.node(), condition.shape(), broadcast_shapes(args.node(), x.shape(), y.shape()));
          set_output(args, as_aten(x).where(as_aten(condition), as_aten(y)));
        },
    .gradient =
        [](const GradArgs& args) {
          return Tensors{{},
                         sum_like(where(args.input(0), args.upstream(), 0), args.input(1)),
                         sum_like(where(args.input(0), 0, args.upstream()), args.input(2))};
        },
};

}  // namespace

Tensors same_type(const Tensor& x, const Tensor& y) {
  if (is_literal(x) && (!is_literal(y) || is_floating(y.dtype()))) return {adapt_literal(x, y.dtype()), y};
  return {x, adapt_literal(y, x.dtype())};
}

Types broadcast_numbers(const Node& node) {
  expect_number(node, 0);
  expect_same_dtype(node, 0, 1);
  return {{node.dtype(0), broadcast_shapes(node, node.shape(0), node.shape(1))}};
}

Tensor add(const Tensor& x, const Tensor& y) { return make_op(kAdd, same_type(x, y)); }
Tensor subtract(const Tensor& x, const Tensor& y) { return make_op(kSub, same_type(x, y)); }
Tensor multiply(const Tensor& x, const Tensor& y) { return make_op(kMul, same_type(x, y)); }
Tensor divide(const Tensor& x, const Tensor& y) { return make_op(kDiv, same_type(x, y)); }
Tensor divide_no_nan(const Tensor& x, const Tensor& y) { return make_op(kDivNoNan, same_type(x, y)); }
Tensor maximum(const Tensor& x, const Tensor& y) { return make_op(kMaximum, same_type(x, y)); }
Tensor minimum(const Tensor& x, const Tensor& y) { return make_op(kMinimum, same_type(x, y)); }
Tensor negative(const Tensor& x) { return make_op(kNeg, {x}); }
Tensor square(const Tensor& x) { return make_op(kSquare, {x}); }
Tensor sqrt(const Tensor& x) { return make_op(kSqrt, {x}); }
Tensor rsqrt(const Tensor& x) { return make_op(kRsqrt, {x}); }
Tensor exp(const Tensor& x) { return make_op(kExp, {x}); }
Tensor log(const Tensor& x) { return make_op(kLog, {x}); }
Tensor log1p(const Tensor& x) { return make_op(kLog1p, {x}); }
Tensor erf(const Tensor& x) { return make_op(kErf, {x}); }

Tensor equal(const Tensor& x, const Tensor& y) { return make_op(kEqual, same_type(x, y)); }
Tensor not_equal(const Tensor& x, const Tensor& y) { return make_op(kNotEqual, same_type(x, y)); }
Tensor less(const Tensor& x, const Tensor& y) { return make_op(kLess, same_type(x, y)); }
Tensor less_equal(const Tensor& x, const Tensor& y) { return make_op(kLessEqual, same_type(x, y)); }
Tensor greater(const Tensor& x, const Tensor& y) { return less(y, x); }
Tensor greater_equal(const Tensor& x, const Tensor& y) { return less_equal(y, x); }
Tensor is_nan(const Tensor& x) { return not_equal(x, x); }

Tensor where(const Tensor& condition, const Tensor& x, const Tensor& y) {
  const Tensors choices = same_type(x, y);
  return make_op(kSelect, {condition, choices[0], choices[1]});
}

}  // namespace reckon
