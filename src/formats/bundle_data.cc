#include "formats/bundle_data.h"

#include <algorithm>
#include <limits>

#include "base/thread_pool.h"
#include "formats/coding.h"

namespace reckon {
namespace {

// Small enough to be still in the cache when the checksum and the kernel take their turns.
constexpr size_t kChunkSize = 512 << 10;

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// The file has string lengths as varints, but checksums take them as words.
void add_length(Checksum& checksum, uint64_t length) {
  if (length <= std::numeric_limits<uint32_t>::max()) {
    checksum.add(static_cast<uint32_t>(length));
  } else {
    checksum.add(length);
  }
}

// A file takes one writer at a time, but another thread can make the checksum meanwhile.
void write_and_add(AtomicFile& file, std::string_view bytes, Checksum& checksum) {
  const auto do_half = [&](int64_t half) {
    if (half == 0) return file.write(bytes);
    checksum.add(bytes);
  };
  if (bytes.size() > kChunkSize) return parallel_for(2, do_half);
  do_half(0);
  do_half(1);
}

StoredBytes write_strings(AtomicFile& file, const Value& tensor) {
  Checksum checksum;
  std::string lengths;
  std::string_view text;  // The strings lie end to end.
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const std::string_view element = tensor.string(i);
    append_varint(lengths, element.size());
    add_length(checksum, element.size());
    text = {i == 0 ? element.begin() : text.begin(), element.end()};
  }
  append_fixed(lengths, checksum.masked());
  checksum.add(checksum.masked());
  file.write(lengths);
  write_and_add(file, text, checksum);
  return {static_cast<int64_t>(lengths.size() + text.size()), checksum.masked()};
}

std::optional<Value> read_strings(const InputFile& file, int64_t offset, const Shape& shape, StoredBytes stored) {
  std::string bytes(stored.size, '\0');
  if (file.read_at(offset, std::as_writable_bytes(std::span(bytes))) != bytes.size()) return std::nullopt;

  Checksum checksum;
  std::string_view lengths = bytes, text = bytes;
  for (int64_t i = shape.num_elements(); i > 0; --i) {
    const auto length = take_varint(text);
    if (!length) return std::nullopt;
    add_length(checksum, *length);
  }
  if (take_fixed<uint32_t>(text) != checksum.masked()) return std::nullopt;
  if (checksum.add(checksum.masked()).add(text).masked() != stored.masked_crc) return std::nullopt;

  Value tensor(DType::kString, shape);
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const uint64_t length = *take_varint(lengths);
    if (length > text.size()) return std::nullopt;
    tensor.append_string(text.substr(0, length));
    text.remove_prefix(length);
  }
  return text.empty() ? std::optional(tensor) : std::nullopt;
}

}  // namespace

StoredBytes write_tensor_bytes(AtomicFile& file, const Value& tensor) {
  if (tensor.dtype() == DType::kString) return write_strings(file, tensor);
  Checksum checksum;
  write_and_add(file, as_text(tensor.bytes()), checksum);
  return {std::ssize(tensor.bytes()), checksum.masked()};
}

bool can_hold(int64_t size, DType dtype, const Shape& shape) {
  if (dtype == DType::kString) return shape.num_elements() <= size;
  int64_t needed = 0;
  return !__builtin_mul_overflow(shape.num_elements(), size_of(dtype), &needed) && needed == size;
}

std::optional<Value> read_tensor_bytes(const InputFile& file, int64_t offset, DType dtype, const Shape& shape,
                                       StoredBytes stored) {
  if (dtype == DType::kString) return read_strings(file, offset, shape, stored);
  Value tensor(dtype, shape);
  Checksum checksum;
  for (std::span<std::byte> rest = tensor.mutable_bytes(); !rest.empty();) {
    const std::span<std::byte> chunk = rest.first(std::min(kChunkSize, rest.size()));
    if (file.read_at(offset, chunk) != chunk.size()) return std::nullopt;
    offset += std::ssize(chunk);
    checksum.add(as_text(chunk));
    // Kernels count on a bool being 0 or 1.
    if (dtype == DType::kBool) {
      std::ranges::replace_if(chunk, [](std::byte b) { return b > std::byte{1}; }, std::byte{1});
    }
    rest = rest.subspan(chunk.size());
  }
  return checksum.masked() == stored.masked_crc ? std::optional(tensor) : std::nullopt;
}

bool has_checksum(const InputFile& file, int64_t offset, StoredBytes stored) {
  std::vector<std::byte> room(std::min<size_t>(kChunkSize, stored.size));
  Checksum checksum;
  for (size_t left = stored.size; left > 0; left -= room.size()) {
    room.resize(std::min(left, room.size()));
    if (file.read_at(offset, room) != room.size()) return false;
    offset += std::ssize(room);
    checksum.add(as_text(room));
  }
  return checksum.masked() == stored.masked_crc;
}

}  // namespace reckon
