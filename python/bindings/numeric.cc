// The smaller families of reckon/ops/, and nn/clipping.h.
#include "casters.h"
#include "reckon/nn/clipping.h"
#include "reckon/ops/bitwise.h"
#include "reckon/ops/debugging.h"
#include "reckon/ops/linalg.h"
#include "reckon/ops/random.h"
#include "reckon/ops/segments.h"
#include "reckon/ops/sorting.h"
#include "reckon/ops/special.h"
#include "reckon/ops/stateless.h"

namespace reckon::python {
namespace {

void bind_plain_functions(nb::module_& m) {
  const std::initializer_list<std::pair<const char*, Tensor (*)(const Tensor&)>> unary{
      {"tan", tan},       {"asin", asin},     {"acos", acos},       {"atan", atan},   {"sinh", sinh},
      {"cosh", cosh},     {"asinh", asinh},   {"acosh", acosh},     {"atanh", atanh}, {"erfc", erfc},
      {"erfinv", erfinv}, {"lgamma", lgamma}, {"digamma", digamma},
  };
  for (const auto& [name, function] : unary) m.def(name, function);
  m.def("atan2", static_cast<Tensor (*)(const Tensor&, const Tensor&)>(atan2));
  m.def("bitwise_and", bitwise_and);
  m.def("bitwise_or", bitwise_or);
  m.def("bitwise_xor", bitwise_xor);
  m.def("left_shift", left_shift);
  m.def("right_shift", right_shift);
  m.def("matrix_inverse", matrix_inverse);
  m.def("matrix_determinant", matrix_determinant);
}

void bind_sorting_and_segments(nb::module_& m) {
  m.def("argsort", [](const Tensor& x, int64_t axis, bool descending) { return argsort(x, {axis, descending}); });
  m.def("sort", [](const Tensor& x, int64_t axis, bool descending) { return sort(x, {axis, descending}); });
  m.def("searchsorted", [](const Tensor& sorted, const Tensor& values, bool right) {
    return searchsorted(sorted, values, right ? SearchSide::kRight : SearchSide::kLeft);
  });
  m.def("unique_with_counts", [](const Tensor& x) {
    const UniqueElements found = unique_with_counts(x);
    return std::tuple(found.values, found.indices, found.counts);
  });
  m.def("unsorted_segment_max", unsorted_segment_max);
  m.def("unsorted_segment_min", unsorted_segment_min);
  m.def("unsorted_segment_prod", unsorted_segment_prod);
  m.def("cumprod", [](const Tensor& x, int64_t axis, bool exclusive, bool reverse) {
    return cumprod(x, {axis, exclusive, reverse});
  });
}

void bind_draws(nb::module_& m) {
  using Seed = std::optional<uint64_t>;
  m.def("set_random_seed", set_random_seed);
  m.def("random_uniform", [](const Sizes& shape, double minval, double maxval, DType dtype, Seed seed) {
    return random_uniform(shape, {minval, maxval, dtype, seed});
  });
  m.def("random_normal", [](const Sizes& shape, double mean, double stddev, DType dtype, Seed seed) {
    return random_normal(shape, {mean, stddev, dtype, seed});
  });
  m.def("truncated_normal", [](const Sizes& shape, double mean, double stddev, DType dtype, Seed seed) {
    return truncated_normal(shape, {mean, stddev, dtype, seed});
  });
  m.def("random_shuffle", [](const Tensor& x, Seed seed) { return random_shuffle(x, {seed}); });
  m.def("random_crop", [](const Tensor& x, const Sizes& size, Seed seed) { return random_crop(x, size, {seed}); });
  m.def("stateless_uniform", stateless_uniform);
}

}  // namespace

void bind_numeric(nb::module_& m) {
  bind_plain_functions(m);
  bind_sorting_and_segments(m);
  bind_draws(m);
  m.def("global_norm", nb::overload_cast<const Tensors&>(global_norm));
  m.def("clip_by_global_norm", nb::overload_cast<Tensors, const Tensor&>(clip_by_global_norm));
  m.def("clip_by_norm", clip_by_norm);
  m.def("assert_true", assert_true);
  m.def("print_tensors", [](const Tensors& pieces, int64_t summarize, int64_t first_n, bool to_stdout) {
    return print_tensors(pieces, {summarize, first_n, to_stdout});
  });
}

}  // namespace reckon::python
