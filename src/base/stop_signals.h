// SIGINT and SIGTERM, which end a process with code 130 and 143, but not in the middle of its work.
#pragma once

namespace reckon {

/// Abandons work that a stop signal has made pointless. No std::exception, which would tell a cluster of a failure.
struct Stopped {};

/// From now on the two signals end the process, unless a DeferredStop lives. For a program that is wholly ours.
void handle_stop_signals();

/// While it lives, the first of those signals is only noted, so that the work can stop in good order.
/// One more, a second or more later, ends the process at once.
class DeferredStop {
 public:
  DeferredStop();
  ~DeferredStop();
  DeferredStop(const DeferredStop&) = delete;
  DeferredStop& operator=(const DeferredStop&) = delete;

  /// The exit code for the signal that came, or 0.
  static int exit_code();
  static bool is_pending() { return exit_code() != 0; }
};

/// A DeferredStop inside a user's program, for those of the two signals that the program neither handles nor ignores.
/// If one came, the destructor does not return: the process exits when the last of these, on any thread, is destroyed.
class BorrowedSignals {
 public:
  BorrowedSignals();
  ~BorrowedSignals();
  BorrowedSignals(const BorrowedSignals&) = delete;
  BorrowedSignals& operator=(const BorrowedSignals&) = delete;

  /// Whether the process is going to exit that way.
  static bool will_exit();

 private:
  DeferredStop deferred_;
};

}  // namespace reckon
