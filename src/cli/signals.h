#pragma once

namespace reckon::cli {

/// From now on SIGINT and SIGTERM end the process with code 130 and 143, and a closed pipe only fails the write.
void handle_signals();

/// While it lives, the first SIGINT or SIGTERM is only noted, so that the work can stop in good order.
/// One more, a second or more later, ends the process at once.
class DeferredStop {
 public:
  DeferredStop();
  ~DeferredStop();
  DeferredStop(const DeferredStop&) = delete;
  DeferredStop& operator=(const DeferredStop&) = delete;

  /// The exit code for the signal that came, or 0.
  static int exit_code();
};

}  // namespace reckon::cli
