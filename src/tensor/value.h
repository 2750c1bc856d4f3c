#pragma once

#include <cassert>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reckon/tensor/dtype.h"
#include "reckon/tensor/shape.h"
#include "tensor/buffer.h"

namespace reckon {

/// Bytes per element; for strings, per offset.
constexpr size_t size_of(DType dtype) {
  switch (dtype) {
    case DType::kVoid:
      return 0;
    case DType::kBool:
    case DType::kUInt8:
      return 1;
    case DType::kInt32:
    case DType::kFloat32:
      return 4;
    default:
      return 8;
  }
}

/// Calls `body(T{})` with the C++ type of a boolean or numeric dtype.
template <class Body>
decltype(auto) visit_type(DType dtype, Body&& body) {
  assert(dtype != DType::kVoid && dtype != DType::kString);
  if (dtype == DType::kFloat32) return body(float{});
  if (dtype == DType::kInt64) return body(int64_t{});
  if (dtype == DType::kInt32) return body(int32_t{});
  if (dtype == DType::kFloat64) return body(double{});
  if (dtype == DType::kUInt8) return body(uint8_t{});
  return body(bool{});
}

class Value;

/// Elements in a device's memory.
class DeviceArray {
 public:
  virtual ~DeviceArray() = default;
  /// Fills `out`, which has their dtype and number. Waits until they are computed.
  virtual void copy_to_host(Value& out) const = 0;
};

/// A dense row-major array: what kernels read and write. Copies share their storage.
///
/// Whoever produces a value calls `reset` and fills it. `reset` reuses the storage unless a copy still refers to it, so
/// a loop that fills the same Value stops allocating, and yet never changes a result that somebody kept.
///
/// Strings lie end to end in one block, with an array of offsets. They are filled in order, by `append_string`.
///
/// Inside a plan, or as a variable's state, a value may be on a device. Then it has a dtype and a shape, and no bytes.
class Value {
 public:
  /// No value, of dtype kVoid.
  Value() = default;
  /// Elements are not initialized.
  Value(DType dtype, const Shape& shape) { reset(dtype, shape); }
  Value(DType dtype, const Shape& shape, std::unique_ptr<DeviceArray> elements);

  static Value zeros(DType dtype, const Shape& shape);
  template <Element T>
  static Value of(std::span<const T> elements, const Shape& shape);
  template <Element T>
  static Value of(const std::vector<T>& elements) {
    return of<T>(elements, {static_cast<int64_t>(elements.size())});
  }
  template <Element T>
  static Value scalar(const T& element) {
    return of<T>({&element, 1}, {});
  }

  [[nodiscard]] bool has_value() const { return dtype_ != DType::kVoid; }
  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] int64_t size() const { return size_; }
  [[nodiscard]] bool is_shared() const { return storage_.use_count() > 1; }
  /// Null for a value on the host.
  [[nodiscard]] const DeviceArray* device_array() const { return storage_ ? storage_->on_device.get() : nullptr; }

  template <class T>
  [[nodiscard]] std::span<const T> data() const {
    assert(kDTypeOf<T> == dtype_);
    return {reinterpret_cast<const T*>(storage_->elements.data()), static_cast<size_t>(size_)};
  }
  template <class T>
  [[nodiscard]] std::span<T> mutable_data() {
    assert(kDTypeOf<T> == dtype_);
    return {reinterpret_cast<T*>(storage_->elements.data()), static_cast<size_t>(size_)};
  }
  /// The elements of a value that is not of strings.
  [[nodiscard]] std::span<const std::byte> bytes() const { return {storage_->elements.data(), byte_size()}; }
  [[nodiscard]] std::span<std::byte> mutable_bytes() { return {storage_->elements.data(), byte_size()}; }
  /// Element `i` of any boolean or numeric dtype, converted.
  template <class T>
  [[nodiscard]] T number(int64_t i = 0) const {
    return visit_type(dtype_, [&]<class Stored>(Stored) { return static_cast<T>(data<Stored>()[i]); });
  }

  [[nodiscard]] std::string_view string(int64_t i) const {
    const int64_t* offset = offsets() + i;
    return {reinterpret_cast<const char*>(storage_->text.data()) + offset[0],
            static_cast<size_t>(offset[1] - offset[0])};
  }
  void append_string(std::string_view element) {
    assert(storage_->strings < size_);
    int64_t* offset = offsets() + storage_->strings++;
    offset[1] = offset[0] + static_cast<int64_t>(element.size());
    storage_->text.reserve(offset[1], offset[0]);
    if (!element.empty()) std::memcpy(storage_->text.data() + offset[0], element.data(), element.size());
  }

  /// Prepares to be filled anew. Throws ResourceExhausted.
  void reset(DType dtype, const Shape& shape);
  /// Changes the number of elements of a value that is being filled, keeping those that are there.
  void resize(const Shape& shape);
  /// Gives the same elements another shape. Other copies keep theirs.
  void reshape(const Shape& shape) {
    assert(shape.num_elements() == size_);
    shape_ = shape;
  }
  /// Becomes a copy of `other` that shares nothing with it.
  void copy_from(const Value& other);
  /// Fills elements [to, to + count) from `other`, starting at its element `from`. Strings must be filled in order.
  void copy_elements(int64_t to, const Value& other, int64_t from, int64_t count);
  /// Makes it safe to change the elements in place, by copying them if they are shared.
  void unshare();
  /// Becomes a copy on the host, if it is on a device.
  void move_to_host();

  /// The same dtype, shape and bits.
  bool operator==(const Value& other) const;

 private:
  struct Storage {
    Buffer elements;
    Buffer text;
    int64_t strings = 0;
    std::unique_ptr<DeviceArray> on_device;
  };

  [[nodiscard]] size_t byte_size() const { return size_ * size_of(dtype_); }
  [[nodiscard]] int64_t* offsets() const { return reinterpret_cast<int64_t*>(storage_->elements.data()); }
  void reserve(const Shape& shape, size_t keep);

  std::shared_ptr<Storage> storage_;
  Shape shape_;
  int64_t size_ = 0;
  DType dtype_ = DType::kVoid;
};

using Values = std::vector<Value>;

template <Element T>
Value Value::of(std::span<const T> elements, const Shape& shape) {
  Value value(kDTypeOf<T>, shape);
  assert(static_cast<size_t>(value.size()) == elements.size());
  if constexpr (std::same_as<T, std::string>) {
    for (const std::string& element : elements) value.append_string(element);
  } else if (!elements.empty()) {
    std::memcpy(value.mutable_bytes().data(), elements.data(), elements.size_bytes());
  }
  return value;
}

/// Nested brackets, with the middle of long dimensions left out: "[[1, 2], [3, 4]]".
std::string format_as(const Value& value);

}  // namespace reckon
