// Comparisons, and ops on booleans.
#include <limits>

#include "ops/broadcast.h"
#include "ops/elementwise.h"
#include "ops/families.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

Types comparison(const Node& node) {
  expect_value(node, 0);
  expect_same_dtype(node, 0, 1);
  return {{DType::kBool, broadcast_shapes(node, node.shape(0), node.shape(1))}};
}

template <class Compare>
OpDef equality_op(std::string_view name, Compare compare) {
  using Domain = ElementTypes<float, int64_t, int32_t, double, uint8_t, bool>;
  const auto kernel = [compare, numbers = binary_kernel<Domain>(compare)](KernelArgs& args) {
    const Value &x = args.input(0), &y = args.input(1);
    if (x.dtype() != DType::kString) return numbers(args);
    Value& out = args.output(0, broadcast_shapes(args.node(), x.shape(), y.shape()));
    for_each_broadcast_run(out, {&x, &y}, [&](const StridedRun& run) {
      for (int64_t i = 0; i < run.count; ++i) {
        out.mutable_data<bool>()[run.at + i] =
            compare(x.string(run.first[0] + i * run.step[0]), y.string(run.first[1] + i * run.step[1]));
      }
    });
  };
  return {.name = name, .infer = comparison, .kernel = kernel};
}

const OpDef kEqual = equality_op("Equal", std::equal_to());
const OpDef kNotEqual = equality_op("NotEqual", std::not_equal_to());

Types ordering(const Node& node) {
  expect_number(node, 0);
  return comparison(node);
}

const OpDef kLess{.name = "Less", .infer = ordering, .kernel = binary_kernel<Numbers>(std::less())};
const OpDef kLessEqual{.name = "LessEqual", .infer = ordering, .kernel = binary_kernel<Numbers>(std::less_equal())};

Types connective(const Node& node) {
  expect_dtype(node, 0, DType::kBool);
  return comparison(node);
}

const OpDef kAnd{.name = "LogicalAnd", .infer = connective, .kernel = binary_kernel<Booleans>(std::logical_and())};
const OpDef kOr{.name = "LogicalOr", .infer = connective, .kernel = binary_kernel<Booleans>(std::logical_or())};
const OpDef kXor{.name = "LogicalXor", .infer = connective, .kernel = binary_kernel<Booleans>(std::not_equal_to())};

const OpDef kNot{
    .name = "LogicalNot",
    .infer =
        [](const Node& node) {
          expect_dtype(node, 0, DType::kBool);
          return same_as_input(node);
        },
    .kernel = map_kernel<Booleans>(std::logical_not()),
};

void choose_elements(KernelArgs& args) {
  const Value &condition = args.input(0), &x = args.input(1), &y = args.input(2);
  const Node& node = args.node();
  Value& out = args.output(0, broadcast_shapes(node, condition.shape(), broadcast_shapes(node, x.shape(), y.shape())));
  for_each_broadcast_run(out, {&condition, &x, &y}, [&](const StridedRun& shared) {
    const StridedRun run = shared;  // The compiler then knows that writing the result does not change it.
    const auto place = [&](int view, int64_t i) { return run.first[view] + i * run.step[view]; };
    const auto takes_x = condition.data<bool>();
    if (out.dtype() == DType::kString) {
      for (int64_t i = 0; i < run.count; ++i) {
        out.append_string(takes_x[place(0, i)] ? x.string(place(1, i)) : y.string(place(2, i)));
      }
      return;
    }
    visit_type(out.dtype(), [&]<class T>(T) {
      const T *xs = x.data<T>().data(), *ys = y.data<T>().data();
      T* results = &out.mutable_data<T>()[run.at];
      for (int64_t i = 0; i < run.count; ++i) {
        const std::array choices{ys[place(2, i)], xs[place(1, i)]};  // A branch would often be mispredicted.
        results[i] = choices[takes_x[place(0, i)]];
      }
    });
  });
}

const OpDef kSelect{
    .name = "SelectV2",
    .infer =
        [](const Node& node) {
          expect_dtype(node, 0, DType::kBool);
          expect_value(node, 1);
          expect_same_dtype(node, 1, 2);
          return Types{{node.dtype(1),
                        broadcast_shapes(node, node.shape(0), broadcast_shapes(node, node.shape(1), node.shape(2)))}};
        },
    .kernel = choose_elements,
    .gradient =
        [](const GradArgs& args) {
          return Tensors{{},
                         sum_like(where(args.input(0), args.upstream(), 0), args.input(1)),
                         sum_like(where(args.input(0), 0, args.upstream()), args.input(2))};
        },
};

const OpDef kWhere{
    .name = "Where",
    .infer =
        [](const Node& node) {
          expect_dtype(node, 0, DType::kBool);
          return Types{{DType::kInt64, {Shape::kUnknown, node.shape(0).rank()}}};
        },
    .kernel =
        [](KernelArgs& args) {
          const auto mask = args.input(0).data<bool>();
          const Shape& shape = args.input(0).shape();
          const StridedView view = StridedView::of(shape);
          auto out = args.output(0, {std::ranges::count(mask, true), shape.rank()}).mutable_data<int64_t>().begin();
          for (int64_t i = 0; i < std::ssize(mask); ++i) {
            for (int axis = 0; mask[i] && axis < shape.rank(); ++axis) *out++ = i / view.steps[axis] % shape[axis];
          }
        },
};

Tensor magnitude(std::string_view op, const Tensor& x) {
  if (!is_floating(x.dtype())) fail("{} needs floats, not {}.", op, x.dtype());
  return abs(x);
}

constexpr double kInfinity = std::numeric_limits<double>::infinity();

}  // namespace

Tensor equal(const Tensor& x, const Tensor& y) { return make_op(kEqual, same_type(x, y)); }
Tensor not_equal(const Tensor& x, const Tensor& y) { return make_op(kNotEqual, same_type(x, y)); }
Tensor less(const Tensor& x, const Tensor& y) { return make_op(kLess, same_type(x, y)); }
Tensor less_equal(const Tensor& x, const Tensor& y) { return make_op(kLessEqual, same_type(x, y)); }
Tensor greater(const Tensor& x, const Tensor& y) { return less(y, x); }
Tensor greater_equal(const Tensor& x, const Tensor& y) { return less_equal(y, x); }
Tensor is_nan(const Tensor& x) { return not_equal(x, x); }
Tensor is_inf(const Tensor& x) { return equal(magnitude("is_inf", x), kInfinity); }
Tensor is_finite(const Tensor& x) { return less(magnitude("is_finite", x), kInfinity); }

Tensor logical_and(const Tensor& x, const Tensor& y) { return make_op(kAnd, {x, y}); }
Tensor logical_or(const Tensor& x, const Tensor& y) { return make_op(kOr, {x, y}); }
Tensor logical_xor(const Tensor& x, const Tensor& y) { return make_op(kXor, {x, y}); }
Tensor logical_not(const Tensor& x) { return make_op(kNot, {x}); }

Tensor where(const Tensor& condition, const Tensor& x, const Tensor& y) {
  const Tensors choices = same_type(x, y);
  return make_op(kSelect, {condition, choices[0], choices[1]});
}

Tensor where(const Tensor& condition) { return make_op(kWhere, {condition}); }

OpList logic_ops() { return {&kEqual, &kNotEqual, &kLess, &kLessEqual, &kAnd, &kOr, &kXor, &kNot, &kSelect, &kWhere}; }

}  // namespace reckon
