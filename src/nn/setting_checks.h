// Each returns an optimizer's setting as its kernels take it, or throws InvalidArgument.
#pragma once

#include <cmath>
#include <limits>
#include <string_view>

#include "base/messages.h"

namespace reckon::setting_checks {

inline float checked(std::string_view name, double value, bool is_valid, std::string_view rule) {
  if (!is_valid || !(std::abs(value) <= std::numeric_limits<float>::max())) {
    fail("{} is {}; it must be {}.", name, value, rule);
  }
  return static_cast<float>(value);
}

inline float positive(std::string_view name, double value) {
  return checked(name, value, value > 0, "finite and positive");
}

inline float not_negative(std::string_view name, double value) {
  return checked(name, value, value >= 0, "finite and not negative");
}

inline float fraction(std::string_view name, double value) {
  return checked(name, value, value >= 0 && value <= 1, "from 0 to 1");
}

inline float decay(std::string_view name, double value) {
  return checked(name, value, value >= 0 && value < 1, "at least 0 and below 1");
}

}  // namespace reckon::setting_checks
