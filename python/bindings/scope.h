#pragma once

#include <memory>
#include <utility>

namespace reckon::python {

/// One of the library's scope objects, which is open from its making until the end of a `with` block.
class OpenScope {
 public:
  template <class Scope, class... Args>
  static OpenScope of(Args&&... args) {
    return OpenScope(std::make_shared<Scope>(std::forward<Args>(args)...));
  }
  explicit OpenScope(std::shared_ptr<void> scope) : scope_(std::move(scope)) {}

  void close() { scope_.reset(); }

 private:
  std::shared_ptr<void> scope_;
};

}  // namespace reckon::python
