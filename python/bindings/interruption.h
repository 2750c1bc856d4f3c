// Ctrl-C, and whatever else a signal handler raises, during a call that has released the interpreter's lock.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

#include "interpreter.h"
#include "reckon/estimator/binding.h"

namespace reckon::python {

/// Marks a call that may never come back, as when a filter passes nothing of an endless input. If one Ctrl-C has not
/// ended such a call of the main thread within a second, the next ends the process.
class LongCall {
 public:
  LongCall();
  ~LongCall();
  LongCall(const LongCall&) = delete;
  LongCall& operator=(const LongCall&) = delete;

  /// For the main thread. It goes in front of Python's handler, until the program sets one of its own.
  static void heed_second_interrupt();
};

using UnlockedForLong = nb::call_guard<LongCall, nb::gil_scoped_release>;

/// Gives Python's signal handlers a turn now and then, and keeps what they raise until the call has stopped.
class Interruption {
 public:
  /// Returns `call(hook)`, or throws what was raised meanwhile. The hook has training save a checkpoint and stop, and
  /// abandons an evaluation.
  template <class Call>
  static auto watching(const Call& call) {
    Interruption interruption;
    try {
      auto result = call(interruption.hook());
      interruption.throw_if_raised();
      return result;
    } catch (const Abandoned&) {
      std::rethrow_exception(interruption.raised_);
    }
  }

  /// For a handler of a KeyboardInterrupt that came up in a user's hook. False if no call is being watched.
  static bool keep_current_exception();

  /// For a user's function in the middle of a step, where an exception would cost the checkpoint. While it lives,
  /// Ctrl-C waits for the watched call's hook. It does nothing outside such a call.
  class Shield {
   public:
    Shield();
    ~Shield();
    Shield(const Shield&) = delete;
    Shield& operator=(const Shield&) = delete;

   private:
    bool is_up_;
  };

  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

 private:
  // No std::exception, which would tell a cluster that its job has failed.
  struct Abandoned {};
  class Watch;

  Interruption();
  ~Interruption();

  Shared<Hook> hook();
  bool poll();
  void throw_if_raised() const;

  LongCall call_;
  Interruption* outer_;
  std::thread::id thread_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point next_poll_;
  std::exception_ptr raised_;
  std::atomic<bool> has_raised_ = false;  // All that other threads read.
  binding::InterruptionScope scope_{[this] { return poll(); }};
};

}  // namespace reckon::python
