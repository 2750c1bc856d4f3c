// reckon/ops/array.h.
#include "reckon/ops/array.h"

#include "casters.h"
#include "reckon/ops/variable.h"

namespace reckon::python {
namespace {

using AxisList = const std::vector<int64_t>&;

std::optional<int64_t> end_of(nb::handle slice, const char* name) {
  return nb::cast<std::optional<int64_t>>(slice.attr(name));
}

Subscript as_subscript(nb::handle item) {
  if (item.is_none()) return kNewAxis;
  if (nb::isinstance<nb::ellipsis>(item)) return kEllipsis;
  if (!nb::isinstance<nb::slice>(item)) return nb::cast<int64_t>(item);
  return Range{end_of(item, "start"), end_of(item, "stop"), end_of(item, "step").value_or(1)};
}

void bind_making(nb::module_& m) {
  m.def("fill", fill);
  m.def("zeros", zeros);
  m.def("ones", ones);
  m.def("zeros_like", zeros_like);
  m.def("ones_like", ones_like);
  m.def("range", nb::overload_cast<const Tensor&, const Tensor&, const Tensor&>(range));
  m.def("one_hot", [](const Tensor& indices, const Tensor& depth, const Tensor& on, const Tensor& off, int64_t axis,
                      DType dtype) { return one_hot(indices, depth, {on, off, axis, dtype}); });
  m.def("sequence_mask", sequence_mask);
  m.def("identity", identity);
  m.def("stop_gradient", stop_gradient);
}

void bind_shaping(nb::module_& m) {
  m.def("shape", shape);
  m.def("dimension", dimension);
  m.def("size", size);
  m.def("rank", rank);
  m.def("ensure_shape", ensure_shape);
  m.def("reshape", reshape);
  m.def("expand_dims", expand_dims);
  m.def("broadcast_to", broadcast_to);
  m.def("broadcast_like", broadcast_like);
  m.def("squeeze", [](const Tensor& x, AxisList axis) { return squeeze(x, axis); });
  m.def("transpose", [](const Tensor& x, AxisList perm) { return transpose(x, perm); });
  m.def("reverse", [](const Tensor& x, AxisList axis) { return reverse(x, axis); });
  m.def("tile", tile);

  nb::enum_<PadMode>(m, "PadMode")
      .value("CONSTANT", PadMode::kConstant)
      .value("REFLECT", PadMode::kReflect)
      .value("SYMMETRIC", PadMode::kSymmetric);
  m.def("pad", [](const Tensor& x, const std::vector<std::pair<int64_t, int64_t>>& paddings, PadMode mode,
                  const Tensor& value) { return pad(x, paddings, {mode, value}); });
}

void bind_parts(nb::module_& m) {
  m.def("concat", concat);
  m.def("stack", stack);
  m.def("split_evenly", nb::overload_cast<const Tensor&, int64_t, int64_t>(split));
  m.def("split", nb::overload_cast<const Tensor&, AxisList, int64_t>(split));
  m.def("unstack", unstack);
  m.def("strided_slice", [](const Tensor& x, const nb::list& items) {
    std::vector<Subscript> subscripts;
    for (const nb::handle item : items) subscripts.push_back(as_subscript(item));
    return strided_slice(x, subscripts);
  });
  m.def("slice", nb::overload_cast<const Tensor&, const Sizes&, const Sizes&>(slice));
  m.def("gather", [](const Tensor& params, const Tensor& indices, std::optional<int64_t> axis, int64_t batch_dims) {
    return gather(params, indices, {axis, batch_dims});
  });
  m.def("gather_from_variable", [](const Variable& params, const Tensor& indices, std::optional<int64_t> axis,
                                   int64_t batch_dims) { return gather(params, indices, {axis, batch_dims}); });
  m.def("gather_nd", gather_nd);
  m.def("boolean_mask", boolean_mask);
  m.def("to_dense", to_dense);
}

}  // namespace

void bind_array(nb::module_& m) {
  bind_making(m);
  bind_shaping(m);
  bind_parts(m);
}

}  // namespace reckon::python
