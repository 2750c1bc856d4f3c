// The one pool. It runs two kinds of work: loops that the caller waits for (matrix tiles, sparse updates), and chores
// that fill idle time (reading ahead). Neither allocates, and neither depends on a worker being free: the caller of a
// loop takes every index that nobody else does, and the owner of a chore can always do it itself.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "base/function_ref.h"
#include "reckon/base/threads.h"

namespace reckon {

inline constexpr int kMostThreads = 1024;

/// Calls `body(i)` for each i in [0, count), in any order and on any thread, and returns when all calls have.
/// Rethrows the exception of the lowest index that threw. A loop inside a loop or a chore runs on its own thread.
void parallel_for(int64_t count, FunctionRef<void(int64_t)> body);

/// The same for a loop that idle threads may join even if it is inside another or a chore. It is for the user's own
/// functions, which may be slow enough to need every thread.
void shared_for(int64_t count, FunctionRef<void(int64_t)> body);

/// A condition variable for the one thread that waits for a chore. It joins loops meanwhile, so that a loop inside the
/// chore gets that thread too.
class Signal {
 public:
  void wait(std::unique_lock<std::mutex>& lock, FunctionRef<bool()> is_ready);
  /// With the waiter's mutex held.
  void notify();

 private:
  std::atomic<bool> is_awaited_ = false;
};

/// Background work, done in slices so that a worker can turn to a loop between two of them.
class Chore {
 public:
  virtual ~Chore() = default;

  /// Asks the workers to call `work` until it returns false. With one thread there are none, and nothing happens.
  void schedule();

  /// Returns when `work` is neither queued nor running. A subclass calls this before it is destroyed.
  void withdraw();

 private:
  friend class ThreadPool;

  /// Does one slice and says whether there is more. Never runs twice at once.
  virtual bool work() noexcept = 0;

  // Guarded by the pool's mutex.
  bool wanted_ = false;
  bool running_ = false;
  bool withdrawn_ = false;
};

}  // namespace reckon
