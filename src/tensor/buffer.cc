#include "tensor/buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>
#include <utility>

#include "base/machine.h"
#include "base/messages.h"

namespace reckon {
namespace {

constexpr size_t kCacheLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kWorthChecking = size_t{64} << 20;

// Only the whole huge pages inside a block can be given to it, so it starts with one.
std::byte* map_aligned(size_t bytes) {
  size_t room = bytes + kHugePage;
  void* const start = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  void* aligned = start;
  auto* const block = static_cast<std::byte*>(std::align(kHugePage, bytes, aligned, room));
  const size_t page = sysconf(_SC_PAGESIZE), used = (bytes + page - 1) / page * page;
  if (block != start) munmap(start, block - static_cast<std::byte*>(start));
  if (room > used) munmap(block + used, room - used);
  madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

// Large blocks are mapped, so that freeing them returns them to the system at once.
std::byte* allocate(size_t bytes) {
  if (bytes < kHugePage) {
    return static_cast<std::byte*>(::operator new(bytes, std::align_val_t{kCacheLine}, std::nothrow));
  }
  // The system would grant more than it has, and kill the process when the pages are touched.
  if (bytes >= kWorthChecking && std::cmp_greater(bytes, usable_memory())) return nullptr;
  return map_aligned(bytes);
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
