// Values in a device's memory.
#pragma once

#include <string_view>

#include "device/backend.h"
#include "tensor/aten.h"

namespace reckon {

inline at::IntArrayRef sizes_of(const Shape& shape) { return {shape.dims().data(), shape.dims().size()}; }
inline at::ScalarType aten_type(DType dtype) {
  return visit_type(dtype, []<class T>(T) { return c10::CppTypeToScalarType<T>::value; });
}

/// `Device()` for a value on the host.
Device device_of(const Value& value);

/// `tensor` must be on `device`, and contiguous. They share their memory.
Value device_value(const Device& device, DType dtype, at::Tensor tensor);
/// The tensor behind a value, in the value's shape. Throws std::logic_error unless that is on `device`.
at::Tensor tensor_on(const Device& device, const Value& value);
/// Whether a change of a device's value would show anywhere else.
bool has_other_users(const Value& value);

/// The value itself if it is there, and otherwise a copy.
Value copy_to(const Device& device, const Value& value);

/// Turns ATen's errors into ours. `what` names the work: a node, or "Copying".
void translating_errors(const Device& device, std::string_view what, FunctionRef<void()> work);

}  // namespace reckon
