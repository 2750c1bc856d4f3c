#include "distribute/wire.h"

#include <algorithm>
#include <utility>

#include "base/messages.h"

namespace reckon::distribute {

void WireWriter::put(const std::string& text) {
  put(text.size());
  bytes_ += text;
}

void WireWriter::put(const Shape& shape) {
  put(static_cast<uint8_t>(shape.rank()));
  for (const int64_t size : shape.dims()) put(size);
}

void WireWriter::put(const Value& value) {
  put(value.dtype());
  if (!value.has_value()) return;
  put(value.shape());
  if (value.dtype() != DType::kString) {
    bytes_.append(reinterpret_cast<const char*>(value.bytes().data()), value.bytes().size());
    return;
  }
  for (int64_t i = 0; i < value.size(); ++i) {
    put(value.string(i).size());
    bytes_ += value.string(i);
  }
}

void WireReader::expect(bool is_sound, std::string_view fault) {
  if (!is_sound) fail("A message is malformed: {}. Check that all tasks run one version of Reckon.", fault);
}

std::string_view WireReader::take(uint64_t count) {
  expect(count <= rest_.size(), "it is cut short");
  return std::exchange(rest_, rest_.substr(count)).substr(0, count);
}

void WireReader::get(bool& flag) {
  const auto byte = next<uint8_t>();
  expect(byte <= 1, "a flag is neither 0 nor 1");
  flag = byte == 1;
}

void WireReader::get(std::string& text) { text = take(next<uint64_t>()); }

void WireReader::get(DType& dtype) {
  const auto code = next<uint8_t>();
  for (const DType known : {DType::kVoid, DType::kBool, DType::kUInt8, DType::kInt32, DType::kInt64, DType::kFloat32,
                            DType::kFloat64, DType::kString}) {
    dtype = known;
    if (code == static_cast<uint8_t>(known)) return;
  }
  expect(false, "it has an unknown dtype");
}

// The sizes that are not 0 must have a product that no arithmetic on it will overflow.
void WireReader::get(Shape& shape) {
  constexpr int64_t kMostElements = int64_t{1} << 48;
  std::vector<int64_t> dims(next<uint8_t>());
  expect(std::ssize(dims) <= Shape::kMaxRank, "a shape has too many dimensions");
  int64_t elements = 1;
  for (int64_t& size : dims) {
    get(size);
    expect(size >= 0 && size <= kMostElements / elements, "a shape has an impossible size");
    elements *= std::max<int64_t>(size, 1);
  }
  shape = Shape(dims);
}

void WireReader::get(Value& value) {
  value = Value();
  const auto dtype = next<DType>();
  if (dtype == DType::kVoid) return;
  const auto shape = next<Shape>();
  const uint64_t bytes = shape.num_elements() * size_of(dtype);
  expect(bytes <= rest_.size(), "an array is longer than the message");
  value.reset(dtype, shape);
  if (dtype == DType::kString) {
    for (int64_t i = 0; i < value.size(); ++i) value.append_string(take(next<uint64_t>()));
  } else if (dtype == DType::kBool) {
    for (bool& flag : value.mutable_data<bool>()) get(flag);
  } else {
    std::memcpy(value.mutable_bytes().data(), take(bytes).data(), bytes);
  }
}

}  // namespace reckon::distribute
