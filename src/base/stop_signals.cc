#include "base/stop_signals.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <mutex>

namespace reckon {
namespace {

using SignalClock = std::chrono::steady_clock;

constexpr std::array kStopSignals{SIGINT, SIGTERM};
// `timeout` and some supervisors send one signal twice: to the process, and to its group.
constexpr std::chrono::seconds kEchoTime{1};

std::atomic<int> deferrals = 0;
std::atomic<pid_t> deferring_process = 0;  // A forked child has the handler, and nobody who looks at the note.
std::atomic<int> noted_code = 0;
std::atomic<SignalClock::rep> noted_at = 0;
std::atomic<bool> is_own_program = false;

std::mutex borrowers_mutex;
int borrowers = 0;  // Guarded by borrowers_mutex.

void on_stop_signal(int signal) {
  if (getpid() != deferring_process) _exit(128 + signal);
  const SignalClock::duration now = SignalClock::now().time_since_epoch();
  if (SignalClock::rep never = 0; deferrals > 0 && noted_at.compare_exchange_strong(never, now.count())) {
    noted_code = 128 + signal;
  } else if (now - SignalClock::duration(noted_at) > kEchoTime) {
    _exit(128 + signal);
  }
}

void replace_handlers(void (*old_handler)(int), void (*new_handler)(int)) {
  for (const int signal : kStopSignals) {
    struct sigaction current{};
    sigaction(signal, nullptr, &current);
    if (current.sa_handler == old_handler) std::signal(signal, new_handler);
  }
}

}  // namespace

void handle_stop_signals() {
  is_own_program = true;
  for (const int signal : kStopSignals) std::signal(signal, on_stop_signal);
}

DeferredStop::DeferredStop() {
  deferring_process = getpid();
  ++deferrals;
}

DeferredStop::~DeferredStop() { --deferrals; }

int DeferredStop::exit_code() { return noted_code; }

BorrowedSignals::BorrowedSignals() {
  const std::scoped_lock lock(borrowers_mutex);
  if (borrowers++ == 0) replace_handlers(SIG_DFL, on_stop_signal);
}

// Like the signal itself it runs no destructors, since other threads may be using what they destroy.
BorrowedSignals::~BorrowedSignals() {
  std::unique_lock lock(borrowers_mutex);
  const bool is_last = --borrowers == 0;
  if (is_last && !is_own_program) replace_handlers(on_stop_signal, SIG_DFL);
  lock.unlock();
  if (!will_exit()) return;
  std::fflush(nullptr);
  if (is_last) _exit(noted_code);
  while (true) pause();
}

bool BorrowedSignals::will_exit() { return !is_own_program && noted_code != 0; }

}  // namespace reckon
