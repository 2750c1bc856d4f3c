#pragma once

#include <cstdint>
#include <string>

#include "base/machine.h"

namespace reckon {

/// Counts what a stage piles up, so that it can stop with an error before the system kills the process.
class MemoryWatch {
 public:
  /// False once the pile is larger than the memory that is left.
  bool has_room_after(const std::string& packed) {
    bytes_ += static_cast<int64_t>(packed.capacity()) + kOverhead;
    if (bytes_ < next_check_) return true;
    next_check_ = bytes_ + bytes_ / 4;
    return bytes_ < usable_memory();
  }

  [[nodiscard]] int64_t bytes() const { return bytes_; }

 private:
  static constexpr int64_t kOverhead = 64;

  int64_t bytes_ = 0;
  int64_t next_check_ = int64_t{32} << 20;
};

}  // namespace reckon
