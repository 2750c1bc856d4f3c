// The rules for the interpreter's lock.
//
// A call that can wait for another thread releases it (`Unlocked`), since that thread may be in a user's function. So
// does a destructor that can (`Held`). Any thread may call or drop a Python object that the library holds (`Borrowed`).
#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <utility>

namespace reckon::python {

namespace nb = nanobind;

using Unlocked = nb::call_guard<nb::gil_scoped_release>;

/// Takes the lock, on any thread. Throws FailedPrecondition once the interpreter is shutting down.
class InPython {
 public:
  InPython();
  ~InPython();
  InPython(const InPython&) = delete;
  InPython& operator=(const InPython&) = delete;

 private:
  PyGILState_STATE state_;
};

/// Turns away the library's threads, and waits a little for those that are in Python. The interpreter would otherwise
/// freeze them where they stand, and a destructor might wait for one for ever.
void begin_shutdown();
bool is_shutting_down();

/// A reference to a Python object, which may be copied and dropped without the lock.
class Borrowed {
 public:
  explicit Borrowed(nb::handle object);
  explicit Borrowed(std::shared_ptr<void> reference) : reference_(std::move(reference)) {}

  /// Needs the lock.
  [[nodiscard]] nb::handle get() const { return static_cast<PyObject*>(reference_.get()); }
  [[nodiscard]] const std::shared_ptr<void>& reference() const { return reference_; }

 private:
  std::shared_ptr<void> reference_;
};

/// A library object that Python owns, and whose destructor may wait for the threads that read its input.
template <class T>
class Held {
 public:
  explicit Held(T value) : value_(std::make_unique<T>(std::move(value))) {}
  Held(Held&&) noexcept = default;
  Held& operator=(Held&&) = delete;
  ~Held() {
    if (!value_ || PyGILState_Check() == 0) return;
    if (is_shutting_down()) {
      [[maybe_unused]] const T* abandoned = value_.release();
      return;
    }
    const nb::gil_scoped_release unlocked;
    value_.reset();
  }

  T& operator*() const { return *value_; }
  T* operator->() const { return value_.get(); }

 private:
  std::unique_ptr<T> value_;
};

}  // namespace reckon::python
