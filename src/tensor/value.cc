#include "tensor/value.h"

#include <algorithm>
#include <atomic>
#include <limits>
#include <utility>

#include "base/messages.h"

namespace reckon {
namespace {

constexpr int64_t kShownAtEachEnd = 5;

std::string format_element(const Value& value, int64_t i) {
  if (value.dtype() == DType::kString) return quote(value.string(i));
  return visit_type(value.dtype(), [&]<class T>(T) { return fmt::format("{}", value.data<T>()[i]); });
}

std::string format_block(const Value& value, int axis, int64_t first) {
  if (axis == value.shape().rank()) return format_element(value, first);
  const int64_t count = value.shape()[axis], stride = value.shape().slice(axis + 1).num_elements();
  std::string result = "[";
  for (int64_t i = 0; i < count; ++i) {
    if (i > 0) result += ", ";
    if (i == kShownAtEachEnd && count > 4 * kShownAtEachEnd) {
      result += "..., ";
      i = count - kShownAtEachEnd;
    }
    result += format_block(value, axis + 1, first + i * stride);
  }
  return result + "]";
}

}  // namespace

Value::Value(DType dtype, const Shape& shape, std::unique_ptr<DeviceArray> elements)
    : storage_(std::make_shared<Storage>()), shape_(shape), size_(shape.num_elements()), dtype_(dtype) {
  storage_->on_device = std::move(elements);
}

Value Value::zeros(DType dtype, const Shape& shape) {
  Value value(dtype, shape);
  if (dtype == DType::kString) {
    for (int64_t i = 0; i < value.size(); ++i) value.append_string("");
  } else {
    std::ranges::fill(value.mutable_bytes(), std::byte{0});
  }
  return value;
}

void Value::reserve(const Shape& shape, size_t keep) {
  const int64_t size = shape.num_elements();
  if (size == Shape::kUnknown) fail("A tensor's value needs a fully known shape, not {}.", shape);
  if (size > std::numeric_limits<int64_t>::max() / 32) {
    fail<ResourceExhausted>("A tensor of shape {} is too big for any memory. Make it smaller.", shape);
  }
  storage_->elements.reserve((size + (dtype_ == DType::kString ? 1 : 0)) * size_of(dtype_), keep);
  shape_ = shape;
  size_ = size;
}

void Value::reset(DType dtype, const Shape& shape) {
  if (storage_.use_count() != 1 || storage_->on_device) storage_ = std::make_shared<Storage>();
  // The last other owner may have been on another thread, and its reads must come before our writes.
  std::atomic_thread_fence(std::memory_order_acquire);
  dtype_ = dtype;
  reserve(shape, 0);
  if (dtype == DType::kString) offsets()[0] = storage_->strings = 0;
}

void Value::resize(const Shape& shape) {
  assert(!is_shared());
  if (dtype_ == DType::kString) storage_->strings = std::min(storage_->strings, shape.num_elements());
  reserve(shape, dtype_ == DType::kString ? (storage_->strings + 1) * sizeof(int64_t) : byte_size());
}

void Value::copy_from(const Value& other) {
  if (!other.has_value()) {
    *this = Value();
    return;
  }
  reset(other.dtype_, other.shape_);
  copy_elements(0, other, 0, size_);
}

void Value::copy_elements(int64_t to, const Value& other, int64_t from, int64_t count) {
  assert(dtype_ == other.dtype_ && to + count <= size_ && from + count <= other.size_);
  if (dtype_ == DType::kString) {
    assert(to == storage_->strings);
    for (int64_t i = 0; i < count; ++i) append_string(other.string(from + i));
  } else {
    const size_t width = size_of(dtype_);
    std::memcpy(mutable_bytes().data() + to * width, other.bytes().data() + from * width, count * width);
  }
}

void Value::unshare() {
  // The last other owner may have been on another thread. Reading the count does not order its reads before our
  // writes, but taking a reference and dropping it does.
  if (is_shared()) return copy_from(Value(*this));
  std::shared_ptr(storage_).reset();
}

void Value::move_to_host() {
  if (device_array() == nullptr) return;
  Value host(dtype_, shape_);
  device_array()->copy_to_host(host);
  *this = std::move(host);
}

bool Value::operator==(const Value& other) const {
  if (dtype_ != other.dtype_ || shape_ != other.shape_) return false;
  if (storage_ == other.storage_) return true;
  if (dtype_ != DType::kString) return std::memcmp(bytes().data(), other.bytes().data(), byte_size()) == 0;
  for (int64_t i = 0; i < size_; ++i) {
    if (string(i) != other.string(i)) return false;
  }
  return true;
}

std::string format_as(const Value& value) { return value.has_value() ? format_block(value, 0, 0) : "void"; }

}  // namespace reckon
