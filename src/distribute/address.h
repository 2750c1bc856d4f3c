#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "distribute/transport.h"

namespace reckon::distribute {

struct Address {
  std::string host;  ///< A name or a number, without brackets.
  int port = 0;

  /// From "host:2222" or "[::1]:2222".
  static std::optional<Address> parse(std::string_view text);

  [[nodiscard]] std::string text() const;
  /// Of a host that is a number.
  [[nodiscard]] bool is_loopback() const;

  bool operator==(const Address&) const = default;
};

/// The numbers that `address` stands for on this machine, each of which was free a moment ago. Throws IoError if one is
/// taken, or there is none. A name may take `patience` to lead here: a platform publishes it once the task has started.
std::vector<Address> free_addresses(const Address& address, Seconds patience);

/// A port on 127.0.0.1 that the system gives to nobody else while this lives, and on which a task can still listen.
class ReservedPort {
 public:
  ReservedPort();
  ~ReservedPort();
  ReservedPort(const ReservedPort&) = delete;
  ReservedPort& operator=(const ReservedPort&) = delete;

  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  int socket_;
  std::string address_;
};

}  // namespace reckon::distribute
