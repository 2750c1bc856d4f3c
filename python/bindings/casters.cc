#include "casters.h"

#include <map>
#include <vector>

namespace reckon::python {
namespace {

nb::handle tensor_class;
nb::handle handle_attribute;

bool read_shape(nb::handle source, Shape& out) {
  out = source.is_none() ? Shape::unknown_rank() : Shape();
  if (source.is_none()) return true;
  for (const std::optional<int64_t> size : nb::cast<std::vector<std::optional<int64_t>>>(source)) {
    out.push_back(size.value_or(Shape::kUnknown));
  }
  return true;
}

bool read_nest(nb::handle source, Nest& out) {
  if (nb::isinstance<nb::dict>(source)) {
    out = Nest::map(nb::cast<std::map<std::string, Nest>>(source));
  } else if (nb::isinstance<nb::tuple>(source) || nb::isinstance<nb::list>(source)) {
    out = Nest::tuple(nb::cast<std::vector<Nest>>(source));
  } else if (nb::isinstance<RaggedTensor>(source)) {
    out = nb::cast<RaggedTensor>(source);
  } else {
    out = nb::cast<Tensor>(source);
  }
  return true;
}

// nanobind then raises a TypeError that shows the signature and the arguments.
template <class T>
bool or_false(bool (*reader)(nb::handle, T&), nb::handle source, T& out) noexcept {
  try {
    return reader(source, out);
  } catch (const std::exception&) {
    return false;
  }
}

bool read_tensor(nb::handle source, Tensor& out) {
  if (source.is_none()) {
    out = Tensor();
    return true;
  }
  if (!tensor_class || !PyObject_TypeCheck(source.ptr(), reinterpret_cast<PyTypeObject*>(tensor_class.ptr()))) {
    return false;
  }
  out = nb::cast<const TensorHandle&>(nb::getattr(source, handle_attribute)).tensor;
  return true;
}

bool read_text(nb::handle source, Text& out) {
  if (nb::isinstance<nb::bytes>(source)) {
    const auto bytes = nb::borrow<nb::bytes>(source);
    out.bytes.assign(bytes.c_str(), bytes.size());
    return true;
  }
  return nb::try_cast(source, out.bytes);
}

}  // namespace

void use_tensor_class(nb::handle type) {
  tensor_class = type.inc_ref();
  handle_attribute = PyUnicode_InternFromString("_handle");
}

bool read(nb::handle source, Tensor& out) noexcept { return or_false(read_tensor, source, out); }
bool read(nb::handle source, Shape& out) noexcept { return or_false(read_shape, source, out); }
bool read(nb::handle source, Nest& out) noexcept { return or_false(read_nest, source, out); }
bool read(nb::handle source, Text& out) noexcept { return or_false(read_text, source, out); }

nb::object write(const Tensor& tensor) { return tensor.defined() ? tensor_class(TensorHandle{tensor}) : nb::none(); }

nb::object write(const Shape& shape) {
  if (!shape.has_rank()) return nb::none();
  nb::list sizes;
  for (const int64_t size : shape.dims()) sizes.append(size == Shape::kUnknown ? nb::none() : nb::cast(size));
  return nb::tuple(sizes);
}

nb::object write(const Nest& nest) {
  switch (nest.kind()) {
    case Nest::Kind::kNone:
      return nb::none();
    case Nest::Kind::kTensor:
      return write(nest.tensor());
    case Nest::Kind::kRagged:
      return nb::cast(nest.ragged());
    case Nest::Kind::kTuple:
      return nb::tuple(nb::cast(nest.items()));
    case Nest::Kind::kMap:
      break;
  }
  nb::dict entries;
  for (size_t i = 0; i < nest.keys().size(); ++i) entries[nb::cast(nest.keys()[i])] = write(nest.items()[i]);
  return entries;
}

nb::object write(const Text& text) { return nb::bytes(text.bytes.data(), text.bytes.size()); }

}  // namespace reckon::python
