#pragma once

#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>

namespace reckon {

/// How an object of your own subclass of `Base` is handed over. Copies refer to the same object.
///   Counter counter;
///   estimator.train(input_fn, {.hooks = {Printer("loss"), &counter, std::make_shared<Timer>()}});
template <class Base>
class Shared {
 public:
  /// Takes a temporary over.
  template <std::derived_from<Base> T>
  Shared(T&& object) : object_(std::make_shared<T>(std::forward<T>(object))) {}
  /// Borrows an object, which must outlive the call that uses it.
  Shared(Base* object) : object_(std::shared_ptr<void>(), object) {}
  template <std::derived_from<Base> T>
  Shared(std::shared_ptr<T> object) : object_(std::move(object)) {}
  template <std::derived_from<Base> T>
  Shared(std::unique_ptr<T> object) : object_(std::move(object)) {}
  /// A copy would run in place of your object. Pass `&object`, or `std::move(object)`.
  Shared(const Base& object) = delete;

  [[nodiscard]] Base* get() const { return object_.get(); }
  Base* operator->() const { return get(); }
  explicit operator bool() const { return get() != nullptr; }

 private:
  std::shared_ptr<Base> object_;
};

}  // namespace reckon
