#include "reckon/ops/special.h"

#include <cmath>
#include <numbers>

#include "ops/aten_kernels.h"
#include "ops/broadcast.h"
#include "ops/elementwise.h"
#include "ops/families.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

// `slope` is given the operand and the result.
OpDef smooth_op(std::string_view name, at::Tensor (*function)(Aten), Tensor (*slope)(const Tensor&, const Tensor&)) {
  return {
      .name = name,
      .infer = same_as_float_input,
      .kernel = unary_kernel(function),
      .gradient =
          [slope](const GradArgs& args) { return Tensors{args.upstream() * slope(args.input(0), args.output())}; },
  };
}

using Point = const Tensor&;

const OpDef kTan = smooth_op("Tan", [](Aten x) { return x.tan(); }, [](Point, Point y) { return 1 + square(y); });
const OpDef kAsin =
    smooth_op("Asin", [](Aten x) { return x.asin(); }, [](Point x, Point) { return rsqrt(1 - square(x)); });
const OpDef kAcos =
    smooth_op("Acos", [](Aten x) { return x.acos(); }, [](Point x, Point) { return -rsqrt(1 - square(x)); });
const OpDef kAtan =
    smooth_op("Atan", [](Aten x) { return x.atan(); }, [](Point x, Point) { return 1 / (1 + square(x)); });
const OpDef kSinh = smooth_op("Sinh", [](Aten x) { return x.sinh(); }, [](Point x, Point) { return cosh(x); });
const OpDef kCosh = smooth_op("Cosh", [](Aten x) { return x.cosh(); }, [](Point x, Point) { return sinh(x); });
const OpDef kAsinh = smooth_op("Asinh", [](Aten x) { return x.asinh(); }, [](Point, Point y) { return 1 / cosh(y); });
const OpDef kAcosh = smooth_op("Acosh", [](Aten x) { return x.acosh(); }, [](Point, Point y) { return 1 / sinh(y); });
const OpDef kAtanh =
    smooth_op("Atanh", [](Aten x) { return x.atanh(); }, [](Point x, Point) { return 1 / (1 - square(x)); });
const OpDef kErfc = smooth_op(
    "Erfc", [](Aten x) { return x.erfc(); },
    [](Point x, Point) { return exp(-square(x)) * (-2 * std::numbers::inv_sqrtpi); });
const OpDef kErfinv = smooth_op(
    "Erfinv", [](Aten x) { return x.erfinv(); },
    [](Point, Point y) { return exp(square(y)) * (0.5 / std::numbers::inv_sqrtpi); });
const OpDef kLgamma = smooth_op("Lgamma", [](Aten x) { return x.lgamma(); }, [](Point x, Point) { return digamma(x); });

// The derivative of digamma that the attribute "order" says.
const OpDef kPolygamma{
    .name = "Polygamma",
    .infer =
        [](const Node& node) {
          const int64_t order = node.attrs.get<int64_t>("order");
          if (order < 0) node.reject("there is no derivative of order {}.", order);
          return same_as_float_input(node);
        },
    .kernel =
        [](KernelArgs& args) {
          set_output(args, as_aten(args.input(0)).polygamma(args.attrs().get<int64_t>("order")));
        },
    .gradient =
        [](const GradArgs& args) {
          const Attrs next{{"order", args.attrs().get<int64_t>("order") + 1}};
          return Tensors{args.upstream() * make_op(*args.node().op, {args.input(0)}, next)};
        },
};

const OpDef kAtan2{
    .name = "Atan2",
    .infer =
        [](const Node& node) {
          expect_float(node, 0);
          return broadcast_numbers(node);
        },
    .kernel = binary_kernel<Floats>([](auto y, auto x) { return std::atan2(y, x); }),
    .gradient =
        [](const GradArgs& args) {
          const Tensor &y = args.input(0), &x = args.input(1);
          const Tensor scaled = args.upstream() / (square(x) + square(y));
          return Tensors{sum_like(scaled * x, y), sum_like(-scaled * y, x)};
        },
};

}  // namespace

Tensor tan(const Tensor& x) { return make_op(kTan, {x}); }
Tensor asin(const Tensor& x) { return make_op(kAsin, {x}); }
Tensor acos(const Tensor& x) { return make_op(kAcos, {x}); }
Tensor atan(const Tensor& x) { return make_op(kAtan, {x}); }
Tensor atan2(const Tensor& y, const Tensor& x) { return make_op(kAtan2, same_type(y, x)); }
Tensor sinh(const Tensor& x) { return make_op(kSinh, {x}); }
Tensor cosh(const Tensor& x) { return make_op(kCosh, {x}); }
Tensor asinh(const Tensor& x) { return make_op(kAsinh, {x}); }
Tensor acosh(const Tensor& x) { return make_op(kAcosh, {x}); }
Tensor atanh(const Tensor& x) { return make_op(kAtanh, {x}); }
Tensor erfc(const Tensor& x) { return make_op(kErfc, {x}); }
Tensor erfinv(const Tensor& x) { return make_op(kErfinv, {x}); }
Tensor lgamma(const Tensor& x) { return make_op(kLgamma, {x}); }
Tensor digamma(const Tensor& x) { return make_op(kPolygamma, {x}, {{"order", int64_t{0}}}); }

OpList special_ops() {
  return {&kTan,   &kAsin,  &kAcos,  &kAtan, &kAtan2,  &kSinh,   &kCosh,
          &kAsinh, &kAcosh, &kAtanh, &kErfc, &kErfinv, &kLgamma, &kPolygamma};
}

}  // namespace reckon
