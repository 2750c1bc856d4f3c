// reckon/ops/math.h.
#include "reckon/ops/math.h"

#include "casters.h"

namespace reckon::python {
namespace {

using AxisList = const std::vector<int64_t>&;
template <class Function>
using Table = std::initializer_list<std::pair<const char*, Function*>>;

void bind_elementwise(nb::module_& m) {
  const Table<Tensor(const Tensor&)> unary{
      {"negative", negative},
      {"abs", abs},
      {"sign", sign},
      {"floor", floor},
      {"ceil", ceil},
      {"round", round},
      {"square", square},
      {"reciprocal", reciprocal},
      {"sqrt", sqrt},
      {"rsqrt", rsqrt},
      {"exp", exp},
      {"expm1", expm1},
      {"log", log},
      {"log1p", log1p},
      {"sin", sin},
      {"cos", cos},
      {"erf", erf},
      {"is_nan", is_nan},
      {"is_inf", is_inf},
      {"is_finite", is_finite},
      {"logical_not", logical_not},
      {"coordinates", where},
  };
  for (const auto& [name, function] : unary) m.def(name, function);

  const Table<Tensor(const Tensor&, const Tensor&)> binary{
      {"add", add},
      {"subtract", subtract},
      {"multiply", multiply},
      {"divide", divide},
      {"divide_no_nan", divide_no_nan},
      {"floor_div", floor_div},
      {"floor_mod", floor_mod},
      {"pow", pow},
      {"squared_difference", squared_difference},
      {"maximum", maximum},
      {"minimum", minimum},
      {"equal", equal},
      {"not_equal", not_equal},
      {"less", less},
      {"less_equal", less_equal},
      {"greater", greater},
      {"greater_equal", greater_equal},
      {"logical_and", logical_and},
      {"logical_or", logical_or},
      {"logical_xor", logical_xor},
  };
  for (const auto& [name, function] : binary) m.def(name, function);

  m.def("clip_by_value", clip_by_value);
  m.def("add_n", add_n);
  m.def("where", nb::overload_cast<const Tensor&, const Tensor&, const Tensor&>(where));
  m.def("cast", cast);
}

void bind_reductions(nb::module_& m) {
  const Table<Tensor(const Tensor&, const ReduceOptions&)> reductions{
      {"reduce_sum", reduce_sum},   {"reduce_prod", reduce_prod},
      {"reduce_mean", reduce_mean}, {"reduce_max", reduce_max},
      {"reduce_min", reduce_min},   {"reduce_all", reduce_all},
      {"reduce_any", reduce_any},   {"reduce_logsumexp", reduce_logsumexp},
  };
  for (const auto& [name, reduce] : reductions) {
    m.def(name, [reduce](const Tensor& x, AxisList axis, bool keepdims) { return reduce(x, {axis, keepdims}); });
  }
  m.def("norm",
        [](const Tensor& x, double ord, AxisList axis, bool keepdims) { return norm(x, {ord, axis, keepdims}); });
  m.def("l2_normalize",
        [](const Tensor& x, AxisList axis, double epsilon) { return l2_normalize(x, {axis, epsilon}); });
  m.def("cumsum", [](const Tensor& x, int64_t axis, bool exclusive, bool reverse) {
    return cumsum(x, {axis, exclusive, reverse});
  });
  m.def("unsorted_segment_sum", unsorted_segment_sum);
  m.def("argmax", [](const Tensor& x, int64_t axis, DType dtype) { return argmax(x, axis, {dtype}); });
  m.def("argmin", [](const Tensor& x, int64_t axis, DType dtype) { return argmin(x, axis, {dtype}); });
  m.def("top_k", [](const Tensor& x, int64_t k) {
    const TopK top = top_k(x, k);
    return std::pair(top.values, top.indices);
  });
  m.def("in_top_k", in_top_k);
}

}  // namespace

void bind_math(nb::module_& m) {
  bind_elementwise(m);
  bind_reductions(m);
  m.def("matmul", [](const Tensor& a, const Tensor& b, bool transpose_a, bool transpose_b) {
    return matmul(a, b, {transpose_a, transpose_b});
  });
  m.def("einsum", einsum);
  m.def("tensordot", [](const Tensor& a, const Tensor& b, AxisList a_axes, AxisList b_axes) {
    return tensordot(a, b, a_axes, b_axes);
  });
}

}  // namespace reckon::python
