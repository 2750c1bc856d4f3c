#include "tensor/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "base/machine.h"
#include "base/messages.h"

namespace reckon {
namespace {

constexpr size_t kCacheLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kWorthChecking = size_t{64} << 20;

// Large blocks are mapped, so that freeing them returns them to the system at once.
std::byte* allocate(size_t bytes) {
  if (bytes < kHugePage) {
    return static_cast<std::byte*>(::operator new(bytes, std::align_val_t{kCacheLine}, std::nothrow));
  }
  // The system would grant more than it has, and kill the process when the pages are touched.
  if (bytes >= kWorthChecking && std::cmp_greater(bytes, usable_memory())) return nullptr;
  void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) return nullptr;
  madvise(block, bytes, MADV_HUGEPAGE);
  return static_cast<std::byte*>(block);
}

void release(std::byte* block, size_t bytes) {
  if (bytes < kHugePage) {
    ::operator delete(block, std::align_val_t{kCacheLine});
  } else {
    munmap(block, bytes);
  }
}

}  // namespace

Buffer::~Buffer() { release(data_, capacity_); }

void Buffer::grow(size_t bytes, size_t keep) {
  // A buffer that grows once holds something whose size varies, so it gets room to spare.
  const size_t capacity = data_ == nullptr ? std::max(bytes, kCacheLine) : std::max(bytes, 2 * capacity_);
  std::byte* block = allocate(capacity);
  if (block == nullptr) {
    fail<ResourceExhausted>("There is no memory left for a tensor of {}. Use a smaller batch or model.",
                            format_bytes(static_cast<double>(bytes)));
  }
  if (keep > 0) std::memcpy(block, data_, keep);
  release(data_, capacity_);
  data_ = block;
  capacity_ = capacity;
}

}  // namespace reckon
