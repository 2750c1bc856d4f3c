#include "formats/tensor_message.h"

#include <algorithm>
#include <utility>

#include "base/messages.h"
#include "formats/graph_def.h"
#include "formats/proto/tensor.pb.h"

namespace reckon {

std::string tensor_message_of(const Value& value) {
  proto::Tensor message;
  message.set_dtype(static_cast<proto::DataType>(tf::Type(value.dtype()).number()));
  proto::TensorShape& shape = *message.mutable_tensor_shape();
  for (const int64_t size : value.shape().dims()) shape.add_dim()->set_size(size);
  if (value.dtype() == DType::kString) {
    for (int64_t i = 0; i < value.size(); ++i) message.add_string_val(value.string(i));
  } else if (value.size() > 0) {
    message.mutable_tensor_content()->assign(reinterpret_cast<const char*>(value.bytes().data()), value.bytes().size());
  }
  if (!std::in_range<int32_t>(message.ByteSizeLong())) {
    fail("A tensor of shape {} is past the limit of 2 GiB for a serialized one. Split it.", value.shape());
  }
  return message.SerializeAsString();
}

Value read_tensor_message(std::string_view bytes, DType dtype) {
  proto::Tensor message;
  const auto refuse = [&] { fail("{} is not a tensor as serialize_tensor writes one.", quote(bytes)); };
  if (!message.ParseFromString(bytes) || message.dtype() == proto::DT_INVALID) refuse();
  if (const DType held = tf::Type(static_cast<int>(message.dtype())).dtype(); held != dtype) {
    fail("The serialized tensor is of {}, and out_type is {}.",
         held == DType::kVoid ? "a dtype that Reckon lacks" : format_as(held), dtype);
  }
  Shape shape;
  for (const auto& axis : message.tensor_shape().dim()) shape.push_back(axis.size());
  const std::string_view content = message.tensor_content();
  const size_t count = dtype == DType::kString ? message.string_val_size() : content.size() / size_of(dtype);
  if (std::cmp_not_equal(count, shape.num_elements()) || content.size() % size_of(dtype) != 0) refuse();

  Value value(dtype, shape);
  if (dtype == DType::kString) {
    for (const auto& element : message.string_val()) value.append_string(element);
  } else {
    std::ranges::transform(content, value.mutable_bytes().begin(), [&](char byte) {
      return static_cast<std::byte>(dtype == DType::kBool && byte != 0 ? 1 : byte);
    });
  }
  return value;
}

}  // namespace reckon
