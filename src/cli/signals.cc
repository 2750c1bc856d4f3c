#include "cli/signals.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>

namespace reckon::cli {
namespace {

using Clock = std::chrono::steady_clock;

// `timeout` and some supervisors send one signal twice: to the process, and to its group.
constexpr std::chrono::seconds kEchoTime{1};

std::atomic<bool> is_deferred = false;
std::atomic<int> noted_code = 0;
std::atomic<Clock::rep> noted_at = 0;

void on_stop_signal(int signal) {
  const Clock::duration now = Clock::now().time_since_epoch();
  if (Clock::rep never = 0; is_deferred && noted_at.compare_exchange_strong(never, now.count())) {
    noted_code = 128 + signal;
  } else if (now - Clock::duration(noted_at) > kEchoTime) {
    _exit(128 + signal);
  }
}

}  // namespace

void handle_signals() {
  std::signal(SIGINT, on_stop_signal);
  std::signal(SIGTERM, on_stop_signal);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

DeferredStop::DeferredStop() { is_deferred = true; }
DeferredStop::~DeferredStop() { is_deferred = false; }

int DeferredStop::exit_code() { return noted_code; }

}  // namespace reckon::cli
