#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "distribute/transport.h"

namespace reckon::distribute {

/// Says whom a task is waiting for, once that takes a while, and gives up at the deadline.
class Patience {
 public:
  explicit Patience(Seconds timeout) : timeout_(timeout) {}

  /// `silence` is how long nothing has come from there, or if negative counts from the first call about `whom`.
  /// One that `is_busy` is worth a notice only much later. Throws PeerLost once it is past the timeout.
  void wait_for(const std::string& whom, double silence, bool is_busy = false);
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
