// Tensors, and their way to and from NumPy.
#include <nanobind/ndarray.h>

#include "casters.h"
#include "reckon/base/errors.h"
#include "reckon/ops/sizes.h"
#include "reckon/runtime/binding.h"

namespace reckon::python {
namespace {

using Array = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

nb::dlpack::dtype element_type(DType dtype) {
  switch (dtype) {
    case DType::kBool:
      return nb::dtype<bool>();
    case DType::kUInt8:
      return nb::dtype<uint8_t>();
    case DType::kInt32:
      return nb::dtype<int32_t>();
    case DType::kInt64:
      return nb::dtype<int64_t>();
    case DType::kFloat32:
      return nb::dtype<float>();
    default:
      return nb::dtype<double>();
  }
}

Tensor from_array(const Array& array, DType dtype) {
  const Shape shape(std::span(array.shape_ptr(), array.ndim()));
  return binding::from_bytes(dtype, shape, {static_cast<const std::byte*>(array.data()), array.nbytes()});
}

Tensor from_strings(const nb::list& items, const Shape& shape) {
  std::vector<std::string_view> strings;
  strings.reserve(items.size());
  for (const nb::handle item : items) {
    if (PyBytes_Check(item.ptr())) {
      strings.emplace_back(PyBytes_AsString(item.ptr()), PyBytes_Size(item.ptr()));
    } else if (std::string_view text; nb::try_cast(item, text)) {
      strings.push_back(text);
    } else {
      throw InvalidArgument("Element " + std::to_string(strings.size()) + " is " + nb::repr(item).c_str() +
                            ", among strings. Give missing values a string, as with fillna(\"\").");
    }
  }
  return binding::from_strings(shape, strings);
}

// The array keeps the tensor alive.
template <class... Access>
nb::object view_of(const Tensor& tensor) {
  auto* elements = const_cast<std::byte*>(binding::bytes_of(tensor).data());
  const std::vector<size_t> sizes(tensor.shape().dims().begin(), tensor.shape().dims().end());
  const nb::capsule owner(new Tensor(tensor), [](void* kept) noexcept { delete static_cast<Tensor*>(kept); });
  return nb::cast(nb::ndarray<nb::numpy, Access...>(elements, sizes.size(), sizes.data(), owner, nullptr,
                                                    element_type(tensor.dtype())));
}

nb::list strings_of(const TensorHandle& handle) {
  nb::list items;
  for (const std::string_view text : binding::strings_of(handle.tensor)) {
    items.append(nb::bytes(text.data(), text.size()));
  }
  return items;
}

}  // namespace

void bind_tensor(nb::module_& m) {
  nb::enum_<DType>(m, "DType")
      .value("void", DType::kVoid)
      .value("bool", DType::kBool)
      .value("uint8", DType::kUInt8)
      .value("int32", DType::kInt32)
      .value("int64", DType::kInt64)
      .value("float32", DType::kFloat32)
      .value("float64", DType::kFloat64)
      .value("string", DType::kString);
  m.attr("MAX_RANK") = Shape::kMaxRank;

  using Handle = const TensorHandle&;
  nb::class_<TensorHandle>(m, "TensorHandle")
      .def_prop_ro("dtype", [](Handle self) { return self.tensor.dtype(); })
      .def_prop_ro("shape", [](Handle self) { return self.tensor.shape(); })
      .def_prop_ro("name", [](Handle self) { return self.tensor.name(); })
      .def_prop_ro("has_value", [](Handle self) { return self.tensor.has_value(); })
      .def_prop_ro("node", [](Handle self) { return reinterpret_cast<uintptr_t>(self.tensor.node().get()); })
      .def_prop_ro("index", [](Handle self) { return self.tensor.index(); })
      .def_prop_ro("is_sole_owner", [](Handle self) { return binding::is_sole_owner(self.tensor); })
      .def("view", [](Handle self) { return view_of<nb::ro>(self.tensor); })
      .def("writable_view", [](Handle self) { return view_of<>(self.tensor); })
      .def("strings", strings_of);
  m.def("use_tensor_class", use_tensor_class);
  m.def("from_array", from_array, "array"_a.noconvert(), "dtype"_a,
        nb::sig("def from_array(array: Any, dtype: DType) -> Tensor"));
  m.def("from_strings", from_strings);

  m.def("static_value", binding::static_value, nb::sig("def static_value(tensor: Tensor, /) -> Tensor | None"));
  m.def("op_type", binding::op_type);
  m.def("op_inputs", binding::op_inputs);
  m.def("op_outputs", binding::op_outputs);

  nb::class_<RaggedTensor>(m, "Ragged")
      .def(nb::init<Tensor, Tensor>(), "values"_a, "row_splits"_a)
      .def_ro("values", &RaggedTensor::values)
      .def_ro("row_splits", &RaggedTensor::row_splits);

  nb::class_<Sizes>(m, "Sizes")
      .def_static("of_numbers", [](const std::vector<int64_t>& sizes) { return Sizes(sizes); })
      .def_static("of_scalars", [](const Tensors& scalars) { return Sizes(scalars); })
      .def_static("of_vector", [](const Tensor& vector) { return Sizes(vector); })
      .def_prop_ro("known", [](const Sizes& self) { return self.known(); })
      .def("vector", &Sizes::vector);
}

}  // namespace reckon::python
