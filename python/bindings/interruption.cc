#include "interruption.h"

#include <unistd.h>

#include <csignal>
#include <string_view>
#include <utility>

namespace reckon::python {
namespace {

constexpr std::chrono::milliseconds kPollInterval{50};

constexpr std::chrono::seconds kTimeToStop{1};

using Time = std::chrono::steady_clock::time_point;

thread_local Interruption* innermost = nullptr;
thread_local bool is_main_thread = false;

std::atomic<int> long_calls = 0;
std::atomic<Time> interrupted_at = Time::max();
std::atomic<bool> is_shielded = false;
std::atomic<bool> is_held_back = false;
void (*python_handler)(int) = nullptr;

// Only the first, so that the second gets through to a function that does not return.
void hold_back(int signal) {
  if (is_held_back.exchange(true)) python_handler(signal);
}

// `signal.signal`, which a notebook calls for each cell, puts Python's handler in the place of ours.
void replace_handler(void (*old_handler)(int), void (*new_handler)(int)) {
  struct sigaction action = {};
  sigaction(SIGINT, nullptr, &action);
  if (std::exchange(action.sa_handler, new_handler) == old_handler) sigaction(SIGINT, &action, nullptr);
}

void on_interrupt(int signal) {
  const Time now = std::chrono::steady_clock::now();
  if (long_calls == 0 || now - kTimeToStop < interrupted_at.load()) {
    interrupted_at = std::min(now, interrupted_at.load());
    return is_shielded ? hold_back(signal) : python_handler(signal);
  }
  constexpr std::string_view kMessage = "\nInterrupted twice, in a step or a read of the input that does not end.\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

LongCall::LongCall() {
  if (!is_main_thread) return;
  if (long_calls == 0) interrupted_at = Time::max();
  ++long_calls;
}

LongCall::~LongCall() {
  if (is_main_thread) --long_calls;
}

void LongCall::heed_second_interrupt() {
  struct sigaction action = {};
  sigaction(SIGINT, nullptr, &action);
  if (is_main_thread || (action.sa_flags & SA_SIGINFO) != 0) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return;
  is_main_thread = true;
  python_handler = std::exchange(action.sa_handler, on_interrupt);
  sigaction(SIGINT, &action, nullptr);
}

class Interruption::Watch : public Hook {
 public:
  explicit Watch(Interruption& owner) : owner_(owner) {}

  void after_create_session(RunContext& context) override { after_run(context, {}); }
  [[nodiscard]] Due next_due(const RunContext&) const override { return {.time = owner_.next_poll_}; }
  void after_run(RunContext& context, const Nest&) override {
    if (owner_.poll()) context.request_stop();
  }
  // Training has saved by now, and half an evaluation must not be recorded.
  void end(RunContext&) override {
    if (owner_.has_raised_) throw Abandoned();
  }

 private:
  Interruption& owner_;
};

Interruption::Shield::Shield() : is_up_(is_main_thread && innermost != nullptr && !is_shielded.exchange(true)) {
  if (!is_up_) return;
  replace_handler(python_handler, hold_back);
  // One that has come since the last look would be raised by the function's first line.
  innermost->next_poll_ = {};
  innermost->poll();
}

Interruption::Shield::~Shield() {
  if (!is_up_) return;
  replace_handler(hold_back, python_handler);
  is_shielded = false;
  if (is_held_back.exchange(false)) python_handler(SIGINT);
}

Interruption::Interruption() : outer_(std::exchange(innermost, this)) {}

Interruption::~Interruption() { innermost = outer_; }

bool Interruption::keep_current_exception() {
  if (innermost == nullptr) return false;
  innermost->raised_ = std::current_exception();
  innermost->has_raised_ = true;
  return true;
}

Shared<Hook> Interruption::hook() { return Watch(*this); }

bool Interruption::poll() {
  if (std::this_thread::get_id() != thread_) return has_raised_;
  const auto now = std::chrono::steady_clock::now();
  if (has_raised_ || now < next_poll_) return has_raised_;
  next_poll_ = now + kPollInterval;
  const InPython locked;
  if (PyErr_CheckSignals() == 0) return false;
  raised_ = std::make_exception_ptr(nb::python_error());
  return has_raised_ = true;
}

void Interruption::throw_if_raised() const {
  if (raised_) std::rethrow_exception(raised_);
}

}  // namespace reckon::python
