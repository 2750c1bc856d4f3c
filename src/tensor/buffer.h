#pragma once

#include <cstddef>

namespace reckon {

/// Memory that only grows, aligned to a cache line. Large blocks get huge pages, which halve the cost of a random
/// look-up in an embedding table.
class Buffer {
 public:
  Buffer() = default;
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  [[nodiscard]] std::byte* data() const { return data_; }

  /// Makes room for `bytes`, of which the first `keep` stay as they were. Throws ResourceExhausted.
  void reserve(size_t bytes, size_t keep = 0) {
    if (bytes > capacity_ || data_ == nullptr) grow(bytes, keep);
  }

 private:
  void grow(size_t bytes, size_t keep);

  std::byte* data_ = nullptr;
  size_t capacity_ = 0;
};

}  // namespace reckon
