#pragma once

#include <compare>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

namespace reckon {

/// Where ops run and variables live. It is only a name: `require_device` says whether this machine has it.
struct Device {
  enum class Kind : uint8_t {
    kCpu,        ///< All indices share the same cores and memory.
    kGpu,        ///< CUDA's device of that index.
    kSimulated,  ///< A GPU's placement, copies and kernels, run on the CPU: for trying a model without one.
  };

  Kind kind = Kind::kCpu;
  int index = 0;

  /// From "cpu:1", "gpu:0", "cuda:0", "sim:0", "/gpu:0" or "/job:localhost/replica:0/task:0/device:GPU:0", in either
  /// case. An index that is left out is 0. Throws InvalidArgument.
  static Device parse(std::string_view name);

  [[nodiscard]] bool is_cpu() const { return kind == Kind::kCpu; }
  auto operator<=>(const Device&) const = default;
};

/// "gpu:0".
std::string format_as(const Device& device);
std::ostream& operator<<(std::ostream& out, const Device& device);

}  // namespace reckon
