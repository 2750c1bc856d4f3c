// How the library's common types look from Python. Every file of the module includes this, and no <nanobind/stl/...>.
//
//   Tensor          reckon.Tensor, or None for one that is not defined. Nothing else is converted here.
//   Shape           a sequence of sizes with None for an unknown one, or None for an unknown rank
//   Nest            None, a Tensor, a Ragged, or a tuple or dict of those
//   std::function   a callable or None, which the library may then call, copy and drop on any thread
//   Text            str or bytes going in, and bytes coming out
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <functional>
#include <string>
#include <type_traits>

#include "interpreter.h"
#include "reckon/graph/nest.h"

namespace reckon::python {

using namespace nb::literals;  // NOLINT(google-build-using-namespace): for "name"_a

/// What a reckon.Tensor holds.
struct TensorHandle {
  Tensor tensor;
};

/// Bytes in no particular encoding, as a string tensor has them.
struct Text {
  std::string bytes;
};

/// `type` is called with a TensorHandle, and keeps it as `_handle`.
void use_tensor_class(nb::handle type);

bool read(nb::handle source, Tensor& out) noexcept;
bool read(nb::handle source, Shape& out) noexcept;
bool read(nb::handle source, Nest& out) noexcept;
bool read(nb::handle source, Text& out) noexcept;
nb::object write(const Tensor& tensor);
nb::object write(const Shape& shape);
nb::object write(const Nest& nest);
nb::object write(const Text& text);

template <class T>
nb::handle write_or_set_error(const T& value) noexcept {
  try {
    return write(value).release();
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return {};
}

}  // namespace reckon::python

namespace nanobind::detail {

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming): nanobind's own names and macros
#define RECKON_CASTER(Type, in, out)                                                                                 \
  template <>                                                                                                        \
  struct type_caster<Type> {                                                                                         \
    NB_TYPE_CASTER(Type, io_name(in, out))                                                                           \
    bool from_python(handle source, uint8_t, cleanup_list*) noexcept { return reckon::python::read(source, value); } \
    static handle from_cpp(const Type& given, rv_policy, cleanup_list*) noexcept {                                   \
      return reckon::python::write_or_set_error(given);                                                              \
    }                                                                                                                \
  }

RECKON_CASTER(reckon::Tensor, "Tensor", "Tensor");
RECKON_CASTER(reckon::Shape, "collections.abc.Sequence[int | None]", "tuple[int | None, ...] | None");
RECKON_CASTER(reckon::Nest, "Nest", "Nest");
RECKON_CASTER(reckon::python::Text, "str | bytes", "bytes");
#undef RECKON_CASTER

template <class Result, class... Args>
struct type_caster<std::function<Result(Args...)>> {
  using ResultCaster = make_caster<std::conditional_t<std::is_void_v<Result>, void_type, Result>>;
  NB_TYPE_CASTER(std::function<Result(Args...)>,
                 const_name("collections.abc.Callable[..., ") + ResultCaster::Name + const_name("]"))

  bool from_python(handle source, uint8_t, cleanup_list*) noexcept {
    if (source.is_none()) return true;
    if (PyCallable_Check(source.ptr()) == 0) return false;
    value = [function = reckon::python::Borrowed(source)](Args... args) -> Result {
      const reckon::python::InPython locked;
      return cast<Result>(function.get()(cast(args, rv_policy::copy)...));
    };
    return true;
  }

  static handle from_cpp(const Value& given, rv_policy, cleanup_list*) noexcept {
    return given ? cpp_function(given).release() : none().release();
  }
};

// These take None without saying so each time.
template <>
struct has_arg_defaults<reckon::Tensor> : std::true_type {};
template <>
struct has_arg_defaults<reckon::Shape> : std::true_type {};
template <>
struct has_arg_defaults<reckon::Nest> : std::true_type {};
template <class Signature>
struct has_arg_defaults<std::function<Signature>> : std::true_type {};
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)

}  // namespace nanobind::detail
