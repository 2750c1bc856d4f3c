#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "distribute/ps/protocol.h"
#include "distribute/transport.h"

namespace reckon::distribute {

/// Says whom a task is waiting for, once that takes a while, and gives up at the deadline.
class Patience {
 public:
  explicit Patience(Seconds timeout) : timeout_(timeout) {}

  /// Takes a setback of the kind kWait. `cause` says why that task cannot be reached, if any. Throws PeerLost
  /// once the setback's seconds are past the timeout.
  void wait_for(const Setback& setback, std::string_view cause = "");
  /// What it waited for has come.
  void stop_waiting();
  void forget() { wait_.reset(); }

 private:
  struct Wait {
    std::string whom;
    std::chrono::steady_clock::time_point since;
    std::optional<double> told_at;
  };

  Seconds timeout_;
  std::optional<Wait> wait_;
};

}  // namespace reckon::distribute
