#include "data/record.h"

#include <algorithm>

namespace reckon {

size_t rough_bytes(const Values& values) {
  constexpr size_t kOverhead = 256, kPerString = 24;
  size_t bytes = 0;
  for (const Value& value : values) {
    bytes += kOverhead + value.size() * (value.dtype() == DType::kString ? kPerString : size_of(value.dtype()));
    if (value.dtype() == DType::kString && value.size() > 0) bytes += value.size() * value.string(0).size();
  }
  return bytes;
}

Values& Record::values(const Types& types) {
  if (!is_packed_) return values_;
  Unpacker unpacker(packed_);
  values_.resize(types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    values_[i].reset(types[i].dtype, unpacker.shape(types[i]));
    unpacker.elements(values_[i], 0, values_[i].size());
  }
  return fill_values();
}

std::string& Record::packed(const Types& types) {
  if (is_packed_) return packed_;
  Packer packer(fill_packed());
  for (size_t i = 0; i < types.size(); ++i) {
    packer.shape(types[i], values_[i].shape());
    packer.elements(values_[i], 0, values_[i].size());
  }
  return packed_;
}

// Takes no more memory than appending would, since a shuffle buffer keeps it, and clears only a little ahead.
void Packer::grow(size_t bytes) {
  constexpr size_t kAhead = 512;
  const size_t used = next_ - out_.data(), needed = used + bytes;
  out_.resize(std::clamp(out_.capacity(), needed, needed + kAhead));
  next_ = out_.data() + used;
  end_ = out_.data() + out_.size();
}

void Packer::shape(const TensorType& type, const Shape& actual) {
  if (type.shape.is_fully_defined()) return;
  number(static_cast<uint8_t>(actual.rank()));
  for (const int64_t size : actual.dims()) number(size);
}

void Packer::elements(const Value& value, int64_t first, int64_t count) {
  if (value.dtype() == DType::kString) {
    for (int64_t i = first; i < first + count; ++i) string(value.string(i));
  } else {
    const size_t width = size_of(value.dtype());
    std::ranges::copy(value.bytes().subspan(first * width, count * width),
                      reinterpret_cast<std::byte*>(claim(count * width)));
  }
}

Shape Unpacker::shape(const TensorType& type) {
  if (type.shape.is_fully_defined()) return type.shape;
  Shape shape;
  for (int axes = number<uint8_t>(); axes > 0; --axes) shape.push_back(number<int64_t>());
  return shape;
}

}  // namespace reckon
