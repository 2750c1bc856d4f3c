#include "interruption.h"

#include <utility>

namespace reckon::python {
namespace {

constexpr std::chrono::milliseconds kPollInterval{50};

thread_local Interruption* innermost = nullptr;

}  // namespace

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
