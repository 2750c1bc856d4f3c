#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace reckon::distribute {

/// An exception, as it travels to another process.
struct Failure {
  uint8_t kind = 0;
  std::string message;

  /// Inside a catch block. `prefix` goes before the message.
  static Failure of_current_exception(std::string_view prefix);
  /// Throws the same class of reckon/base/errors.h, or for any other exception an Error.
  [[noreturn]] void raise() const;

  void fields(auto&& f) { f(kind, message); }
};

}  // namespace reckon::distribute
