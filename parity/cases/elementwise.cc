#include <cmath>

#include "harness.h"
#include "reckon/ops/math.h"

namespace reckon::parity {
namespace {

Case unary(const std::string& name, Tensor (*f)(const Tensor&), const Tensor& input) {
  return {name, {input}, [f](In x) { return f(x[0]); }};
}

Case binary(const std::string& name, Tensor (*f)(const Tensor&, const Tensor&), const Tensor& a, const Tensor& b) {
  return {name, {a, b}, [f](In x) { return f(x[0], x[1]); }};
}

const Family kFamily("elementwise", [] {
  const Tensor mixed = reals({-2.5, -1.5, -0.5, 0, 0.3, 0.5, 1.5, 2.5}), ties = reals({-0.5, 1.5}, {2, 1});
  const Tensor positive = noise({2, 3}, 0.5, 3), cube = noise({2, 1, 3}), column = reals({0.7, -1.1, 3, -0.4}, {4, 1});
  const Tensor odd = reals({NAN, INFINITY, -INFINITY, 0, 3e38});
  const Tensor whole = ints({-7, -4, 0, 1, 7}), divisors = ints({2, -2, -1, 7}, {4, 1});
  const Tensor p = flags({false, true}), q = flags({false, true}, {2, 1});
  return Cases{
      unary("negative", negative, mixed),
      unary("abs", abs, mixed),
      unary("sign", sign, mixed),
      unary("floor", floor, mixed),
      unary("ceil", ceil, mixed),
      unary("round", round, mixed),
      unary("square", square, mixed),
      unary("exp", exp, mixed),
      unary("expm1", expm1, mixed),
      unary("sin", sin, mixed),
      unary("cos", cos, mixed),
      unary("erf", erf, mixed),
      unary("sqrt", sqrt, positive),
      unary("rsqrt", rsqrt, positive),
      unary("log", log, positive),
      unary("log1p", log1p, positive),
      unary("reciprocal", reciprocal, positive),
      unary("negative_ints", negative, whole),
      unary("abs_ints", abs, whole),
      unary("sign_ints", sign, whole),
      unary("square_ints", square, whole),
      unary("round_ints", round, whole),
      unary("is_nan", is_nan, odd),
      unary("is_inf", is_inf, odd),
      unary("is_finite", is_finite, odd),
      unary("logical_not", logical_not, p),
      unary("exp_empty", exp, noise({0, 3})),
      binary("add", add, cube, column),
      binary("subtract", subtract, cube, column),
      binary("multiply", multiply, cube, column),
      binary("divide", divide, cube, column),
      binary("squared_difference", squared_difference, cube, column),
      binary("floor_div", floor_div, cube, column),
      binary("floor_mod", floor_mod, cube, column),
      binary("floor_div_ints", floor_div, whole, divisors),
      binary("floor_mod_ints", floor_mod, whole, divisors),
      binary("divide_no_nan", divide_no_nan, positive, reals({0, 2, -1})),
      binary("add_empty", add, noise({0, 3}), noise({3})),
      binary("add_wraps", add, ints({2147483647}), ints({1})),
      binary("subtract_bytes", subtract, constant<uint8_t>({1, 9}), constant<uint8_t>({2})),
      binary("multiply_doubles", multiply, constant<double>({0.1, 3}), constant<double>({7, 2}, {2, 1})),
      binary("pow", pow, positive, noise({3})),
      binary("pow_not_positive", pow, reals({-2, 0, -1.5}), reals({3, 2, 2})),
      binary("pow_ints", pow, whole, ints({0, 1, 5}, {3, 1})),
      binary("maximum", maximum, mixed, ties),
      binary("minimum", minimum, mixed, ties),
      binary("equal", equal, mixed, ties),
      binary("not_equal", not_equal, mixed, ties),
      binary("less", less, mixed, ties),
      binary("less_equal", less_equal, mixed, ties),
      binary("greater", greater, mixed, ties),
      binary("greater_equal", greater_equal, mixed, ties),
      binary("less_nan", less, odd, reals({1})),
      binary("less_ints", less, whole, divisors),
      binary("equal_flags", equal, p, q),
      binary("equal_strings", equal, texts({"a", ""}, {2, 1}), texts({"", "a", "ab"})),
      binary("logical_and", logical_and, p, q),
      binary("logical_or", logical_or, p, q),
      binary("logical_xor", logical_xor, p, q),
      {"operators", {positive}, [](In x) { return -(2 * x[0] - 1) / (x[0] + 0.5); }},
      {"add_n", {positive, noise({2, 3})}, [](In x) { return add_n({x[0], x[1], x[0]}); }},
      {"clip_by_value", {mixed}, [](In x) { return clip_by_value(x[0], -0.5, 1.5); }},
      {"where", {q, noise({3, 1, 1}), noise({2})}, [](In x) { return where(x[0], x[1], x[2]); }},
      {"where_strings", {q, texts({"a", "bb"})}, [](In x) { return where(x[0], x[1], "none"); }},
      {"where_flags", {q, p}, [](In x) { return where(x[0], x[1], true); }},
      {"where_true", {flags({false, true, true, false, false, true}, {3, 2})}, [](In x) { return where(x[0]); }},
      {"cast",
       {mixed},
       [](In x) {
         return tuple_of({cast(x[0], DType::kInt32), cast(x[0], DType::kBool), cast(x[0], DType::kFloat64)});
       }},
      {"cast_ints",
       {ints({-1, 300, 0})},
       [](In x) { return tuple_of({cast(x[0], DType::kUInt8), cast(x[0], DType::kFloat32)}); }},
  };
});

}  // namespace
}  // namespace reckon::parity
