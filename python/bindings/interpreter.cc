#include "interpreter.h"

#include <atomic>
#include <chrono>
#include <thread>

#include "reckon/base/errors.h"

namespace reckon::python {
namespace {

using namespace std::chrono_literals;

constexpr auto kPatienceAtExit = 2s;

std::atomic<bool> shutting_down = false;
std::atomic<int> visitors = 0;
thread_local bool is_last_thread = false;  // The one that shuts down, which may go on using Python.

bool try_enter() {
  ++visitors;
  if (!shutting_down || (is_last_thread && nb::is_alive())) return true;
  --visitors;
  return false;
}

void drop(void* object) {
  if (!try_enter()) return;
  const PyGILState_STATE state = PyGILState_Ensure();
  Py_DECREF(static_cast<PyObject*>(object));
  PyGILState_Release(state);
  --visitors;
}

}  // namespace

InPython::InPython() {
  if (!try_enter()) throw FailedPrecondition("Python is shutting down.");
  state_ = PyGILState_Ensure();
}

InPython::~InPython() {
  PyGILState_Release(state_);
  --visitors;
}

void begin_shutdown() {
  is_last_thread = true;
  shutting_down = true;
  const nb::gil_scoped_release unlocked;
  const auto deadline = std::chrono::steady_clock::now() + kPatienceAtExit;
  while (visitors > 0 && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(1ms);
}

bool is_shutting_down() { return shutting_down; }

Borrowed::Borrowed(nb::handle object) : reference_(object.inc_ref().ptr(), drop) {}

}  // namespace reckon::python
