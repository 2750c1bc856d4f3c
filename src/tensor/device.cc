#include "reckon/tensor/device.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <ostream>
#include <utility>

#include "base/messages.h"

namespace reckon {
namespace {

// The first name of a kind is the one that is shown.
constexpr std::array<std::pair<std::string_view, Device::Kind>, 4> kDeviceKinds{{{"cpu", Device::Kind::kCpu},
                                                                                 {"gpu", Device::Kind::kGpu},
                                                                                 {"cuda", Device::Kind::kGpu},
                                                                                 {"sim", Device::Kind::kSimulated}}};

}  // namespace

Device Device::parse(std::string_view name) {
  std::string lower(name);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  std::string_view rest = lower;
  for (const std::string_view prefix : {"/job:localhost", "/replica:0", "/task:0", "/", "device:"}) {
    if (rest.starts_with(prefix)) rest.remove_prefix(prefix.size());
  }
  const size_t colon = rest.find(':');
  const std::string_view digits = colon == std::string_view::npos ? "0" : rest.substr(colon + 1);
  int index = -1;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), index).ptr;
  for (const auto& [word, kind] : kDeviceKinds) {
    if (word == rest.substr(0, colon) && index >= 0 && end == digits.data() + digits.size()) return {kind, index};
  }
  fail("{} is not the name of a device of this process. Write one like \"cpu:0\" or \"gpu:1\".", quote(name));
}

std::string format_as(const Device& device) {
  const auto has_kind = [&](const auto& entry) { return entry.second == device.kind; };
  return fmt::format("{}:{}", std::ranges::find_if(kDeviceKinds, has_kind)->first, device.index);
}

std::ostream& operator<<(std::ostream& out, const Device& device) { return out << format_as(device); }

}  // namespace reckon
