// A small use of each op that has a gradient. Each is checked by finite differences, and against its twin on a device.
#pragma once

#include "ops/broadcast.h"
#include "ops/defs.h"
#include "ops/ids.h"
#include "ops/sparse.h"
#include "support/tensors.h"

namespace reckon::op_cases {

struct Case {
  std::string name;
  std::vector<Shape> shapes;
  std::function<Tensor(const Tensors&)> f;
  double low = -2;
  DType dtype = DType::kFloat64;
};

inline std::ostream& operator<<(std::ostream& out, const Case& c) { return out << c.name; }

inline Case unary(const std::string& name, Tensor (*f)(const Tensor&), double low = -2) {
  return {name, {{2, 3}}, [=](const Tensors& x) { return f(x[0]); }, low};
}

inline Case binary(const std::string& name, Tensor (*f)(const Tensor&, const Tensor&), double low = -2) {
  return {name, {{2, 1, 3}, {4, 1}}, [=](const Tensors& x) { return f(x[0], x[1]); }, low};
}

inline Case product(const std::string& name, bool ta, bool tb) {
  return {name, {ta ? Shape{3, 2} : Shape{2, 3}, tb ? Shape{4, 3} : Shape{3, 4}}, [=](const Tensors& x) {
            return matmul(x[0], x[1], {ta, tb});
          }};
}

inline std::vector<Case> cases() {
  const Tensor splits = constant<int64_t>({0, 2, 2, 3}), ids = constant<int64_t>({2, 0, 2});
  return {
      unary("negative", negative),
      unary("square", square),
      unary("sqrt", sqrt, 0.5),
      unary("rsqrt", rsqrt, 0.5),
      unary("exp", exp),
      unary("log", log, 0.5),
      unary("log1p", log1p, 0),
      unary("erf", erf),
      unary("relu", relu),
      unary("leaky_relu", leaky_relu),
      unary("elu", elu),
      unary("selu", selu),
      unary("gelu", gelu),
      unary("swish", swish),
      unary("softplus", softplus),
      unary("softsign", softsign),
      unary("sigmoid", sigmoid),
      unary("tanh", tanh),
      unary("softmax", softmax),
      unary("bias_gradient", bias_gradient),
      unary("relu6", [](const Tensor& x) { return relu6(x * 8); }),
      unary("identity", [](const Tensor& x) { return identity(x); }),
      unary("check_range", [](const Tensor& x) { return check_range(x, {-9, 9}, "", ""); }),
      unary("sum_all", [](const Tensor& x) { return reduce_sum(x); }),
      unary("sum_axis", [](const Tensor& x) { return reduce_sum(x, {.axis = {-1}}); }),
      unary("mean_keepdims", [](const Tensor& x) { return reduce_mean(x, {.axis = {0}, .keepdims = true}); }),
      unary("reshape", [](const Tensor& x) { return reshape(x, {3, -1}); }),
      unary("expand_dims", [](const Tensor& x) { return expand_dims(x, 1); }),
      unary("slice", [](const Tensor& x) { return slice(x, 1, 1, 2); }),
      unary("fill", [](const Tensor& x) { return fill({2}, reduce_sum(x)); }),
      unary("abs", abs),
      unary("reciprocal", reciprocal, 0.5),
      unary("expm1", expm1),
      unary("sin", sin),
      unary("cos", cos),
      unary("log_softmax", log_softmax),
      unary("l2_loss", l2_loss),
      unary("softmax_along", [](const Tensor& x) { return softmax_along(x, 0); }),
      unary("clip_by_value", [](const Tensor& x) { return clip_by_value(x, -1, 1); }),
      unary("reduce_max", [](const Tensor& x) { return reduce_max(x, {.axis = 1}); }),
      unary("reduce_min", [](const Tensor& x) { return reduce_min(x); }),
      unary("reduce_prod", [](const Tensor& x) { return reduce_prod(x, {.axis = 0}); }),
      unary("reduce_logsumexp", [](const Tensor& x) { return reduce_logsumexp(x, {.axis = -1}); }),
      unary("norm", [](const Tensor& x) { return norm(x, {.ord = 3, .axis = 1}); }),
      unary("l2_normalize", [](const Tensor& x) { return l2_normalize(x); }),
      unary("variance", [](const Tensor& x) { return moments(x, 1).variance; }),
      unary("cumsum", [](const Tensor& x) { return cumsum(x, {.axis = 1, .exclusive = true}); }),
      unary("top_k", [](const Tensor& x) { return top_k(x, 2).values; }),
      unary("dynamic_reshape", [](const Tensor& x) { return reshape(x, {-1, dimension(x, 0)}); }),
      unary("squeeze", [](const Tensor& x) { return squeeze(ensure_shape(expand_dims(x, 0), {1, 2, 3})); }),
      unary("transpose", [](const Tensor& x) { return transpose(expand_dims(x, 0), {2, 0, 1}); }),
      unary("reverse", [](const Tensor& x) { return reverse(x, 1); }),
      unary("tile", [](const Tensor& x) { return tile(x, {2, 2}); }),
      unary("pad", [](const Tensor& x) { return pad(x, {{1, 0}, {0, 2}}, {.constant_values = reduce_sum(x)}); }),
      unary("mirror", [](const Tensor& x) { return pad(x, {{1, 0}, {0, 2}}, {PadMode::kReflect}); }),
      unary("block", [](const Tensor& x) { return slice(x, {1, 1}, {-1, 2}); }),
      unary("strided_slice", [](const Tensor& x) { return strided_slice(x, {-1, kNewAxis, Range{.step = -2}}); }),
      unary("unstack", [](const Tensor& x) { return stack({unstack(x, 1)[2], unstack(x, 1)[0]}); }),
      unary("gather_batches",
            [](const Tensor& x) { return gather(x, constant<int32_t>({2, 2, 0, 1}, {2, 2}), {1, 1}); }),
      unary("gather_nd", [](const Tensor& x) { return gather_nd(x, constant<int32_t>({1, 2, 0, 1}, {2, 2})); }),
      unary("boolean_mask", [](const Tensor& x) { return boolean_mask(x, greater(x, 0)); }),
      unary("segments", [](const Tensor& x) { return unsorted_segment_sum(x, constant<int32_t>({1, -1}), 2); }),
      unary("to_dense", [](const Tensor& x) { return to_dense({reshape(x, {-1}), constant<int64_t>({0, 2, 6})}); }),
      unary("diagonal", [](const Tensor& x) { return einsum("ii->i", {slice(x, 1, 0, 2)}); }),
      unary("angles", [](const Tensor& x) { return tan(x / 3) + asin(x / 3) * acos(x / 4) + atan(x); }),
      unary("hyperbolic", [](const Tensor& x) { return sinh(x) + cosh(x) * asinh(x) + acosh(x + 4) + atanh(x / 3); }),
      unary("erfc", [](const Tensor& x) { return erfc(x) + erfinv(x / 3); }),
      unary(
          "lgamma", [](const Tensor& x) { return lgamma(x); }, 0.5),
      unary("sort", [](const Tensor& x) { return sort(x); }),
      unary(
          "cumprod", [](const Tensor& x) { return cumprod(x, {.axis = 1, .reverse = true}); }, 0.5),
      unary("segment_max", [](const Tensor& x) { return unsorted_segment_max(x, constant<int32_t>({0, 0}), 1); }),
      unary("segment_prod", [](const Tensor& x) { return unsorted_segment_prod(x, constant<int32_t>({1, 1}), 2); }),
      unary("square_matrix",
            [](const Tensor& x) {
              const Tensor m = slice(x, 1, 0, 2) + cast(constant<float>({5, 0, 0, 5}, {2, 2}), x.dtype());
              return matrix_inverse(m) * matrix_determinant(m);
            }),
      binary(
          "atan2", [](const Tensor& y, const Tensor& x) { return atan2(y, x); }, 0.5),
      binary("pow", pow, 0.5),
      binary("floor_mod", floor_mod, 0.5),
      binary("squared_difference", squared_difference),
      binary("broadcast_to", [](const Tensor& x, const Tensor& y) { return broadcast_to(x, shape(x + y)); }),
      binary("einsum", [](const Tensor& x, const Tensor& y) { return einsum("abc,db->ca", {x, y}); }),
      binary("add", add),
      binary("subtract", subtract),
      binary("multiply", multiply),
      binary("divide", divide, 0.5),
      binary("divide_no_nan", divide_no_nan, 0.5),
      binary("maximum", maximum),
      binary("minimum", minimum),
      binary("where", [](const Tensor& x, const Tensor& y) { return where(less(x, 0), x, y); }),
      binary("broadcast_like", [](const Tensor& x, const Tensor& y) { return broadcast_like(x, x + y); }),
      binary("sum_like", [](const Tensor& x, const Tensor& y) { return sum_like(x * y, y); }),
      product("matmul", false, false),
      product("matmul_ta", true, false),
      product("matmul_tb", false, true),
      product("matmul_both", true, true),
      {"cast",
       {{3}},
       [](const Tensors& x) { return cast(cast(x[0], DType::kFloat64), DType::kFloat32); },
       -2,
       DType::kFloat32},
      {"add_n", {{2, 3}, {2, 3}}, [](const Tensors& x) { return add_n({x[0], x[1], x[0]}); }},
      {"concat", {{2, 3}, {2, 1}}, [](const Tensors& x) { return concat(x, 1); }},
      {"concat_batches", {{2, 3}, {1, 3}}, [](const Tensors& x) { return concat(x, 0); }},
      {"reshape_like", {{2, 3}, {6}}, [](const Tensors& x) { return reshape_like(x[0], x[1]) * x[1]; }},
      {"bias_add", {{2, 2, 3}, {3}}, [](const Tensors& x) { return bias_add(x[0], x[1]); }},
      {"batch_matmul", {{2, 1, 2, 3}, {2, 2, 3}}, [](const Tensors& x) { return matmul(x[0], x[1], {false, true}); }},
      {"conv2d",
       {{2, 4, 3, 2}, {2, 3, 2, 2}},
       [](const Tensors& x) { return conv2d(x[0], x[1], {2, Padding::kSame}); }},
      {"conv2d_transpose",
       {{2, 2, 2, 2}, {2, 3, 1, 2}},
       [](const Tensors& x) { return conv2d_transpose(x[0], x[1], Shape{2, 4, 3, 1}, {2, Padding::kSame}); }},
      {"depthwise_conv2d",
       {{1, 3, 3, 2}, {2, 2, 2, 2}},
       [](const Tensors& x) { return depthwise_conv2d(x[0], ensure_shape(x[1], {2, 2, 2, 2})); }},
      {"conv1d",
       {{1, 2, 5}, {2, 2, 1}},
       [](const Tensors& x) { return conv1d(x[0], x[1], {1, Padding::kValid, DataFormat::kChannelsFirst, 2}); }},
      {"max_pool", {{2, 3, 3, 2}}, [](const Tensors& x) { return max_pool2d(x[0], 2, 1, {Padding::kSame}); }},
      {"avg_pool", {{2, 3, 3, 2}}, [](const Tensors& x) { return avg_pool2d(x[0], 2, 2, {Padding::kSame}); }},
      {"resize", {{2, 2, 1}}, [](const Tensors& x) { return image::resize(x[0], {3, 1}); }, -2, DType::kFloat32},
      {"standardize",
       {{2, 2, 1}},
       [](const Tensors& x) { return image::per_image_standardization(x[0]); },
       -2,
       DType::kFloat32},
      {"dense_entropy",
       {{2, 3}, {2, 3}},
       [](const Tensors& x) { return softmax_cross_entropy_with_logits(x[0], x[1]); }},
      {"sigmoid_entropy",
       {{2, 3}, {2, 3}},
       [](const Tensors& x) { return sigmoid_cross_entropy_with_logits(x[0], x[1]); }},
      {"softmax_entropy",
       {{3, 4}},
       [=](const Tensors& x) { return sparse_softmax_cross_entropy_with_logits(ids, x[0]); }},
      {"gather", {{4, 2}}, [=](const Tensors& x) { return gather(x[0], ids); }},
      {"sum_by_index", {{3, 2}}, [=](const Tensors& x) { return sum_by_index(x[0], ids, int64_t{4}); }},
      {"segment_sum",
       {{3, 2}, {3}},
       [=](const Tensors& x) { return segment_sum(x[0], splits, x[1]); },
       -2,
       DType::kFloat32},
      {"segment_spread",
       {{3, 2}, {3}},
       [=](const Tensors& x) { return segment_spread(x[0], splits, x[1]); },
       -2,
       DType::kFloat32},
  };
}

}  // namespace reckon::op_cases
