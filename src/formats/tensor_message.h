// A value as TF's TensorProto, in the form that its serialize_tensor writes.
#pragma once

#include <string>
#include <string_view>

#include "tensor/value.h"

namespace reckon {

std::string tensor_message_of(const Value& value);
/// Throws InvalidArgument unless the message holds such a tensor.
Value read_tensor_message(std::string_view bytes, DType dtype);

}  // namespace reckon
