// A user's functions that run while the graph does, on any thread.
#pragma once

#include <exception>
#include <functional>
#include <string>
#include <utility>

#include "casters.h"

namespace reckon::python {

/// A Python exception, with its traceback. An input throws its error again at each later read, and a nb::python_error
/// can be raised only once.
class RaisedInPython : public std::exception {
 public:
  explicit RaisedInPython(const nb::python_error& error);

  [[nodiscard]] const char* what() const noexcept override { return summary_.c_str(); }
  /// Ctrl-C or sys.exit(), which nothing may pass over.
  [[nodiscard]] bool ends_program() const { return ends_program_; }
  /// Needs the lock.
  void raise() const;

 private:
  Borrowed exception_;
  std::string summary_;
  bool ends_program_;
};

template <class Result, class... Args>
std::function<Result(Args...)> for_later(std::function<Result(Args...)> function) {
  return [function = std::move(function)](Args... args) {
    try {
      return function(args...);
    } catch (const nb::python_error& error) {
      const InPython locked;
      throw RaisedInPython(error);
    }
  };
}

}  // namespace reckon::python
