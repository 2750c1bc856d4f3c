#pragma once

#include <initializer_list>
#include <memory>

#include "reckon/autodiff/gradients.h"

namespace reckon {

struct TapeOptions {
  bool persistent = false;               ///< Allow more than one call of `gradient`, and go on recording after it.
  bool watch_accessed_variables = true;  ///< Watch each trainable variable that is used.
};

/// Records the ops that run eagerly on this thread, from its construction on, if they depend on something that it
/// watches. An outer tape records the gradients of an inner one, for higher derivatives. In a graph it needs no record,
/// and gives the same results.
///   GradientTape tape;
///   const Tensor loss = reduce_mean(square(w * x - y));
///   optimizer.apply_gradients(tape.gradient(loss, {w}));
class GradientTape {
 public:
  explicit GradientTape(const TapeOptions& options = {});
  ~GradientTape();
  GradientTape(const GradientTape&) = delete;
  GradientTape& operator=(const GradientTape&) = delete;

  void watch(const Tensor& tensor);
  void watch(const Variable& variable);
  /// Those that eager ops have used since they were watched.
  [[nodiscard]] Variables watched_variables() const;
  /// Ends the recording, as the end of Python's `with` block does.
  void stop_recording();
  /// Goes on with it, on this thread.
  void resume_recording();

  /// The gradient of the sum of `y`. It is not defined, or for a list of variables left out, where `y` does not depend
  /// on the source. Throws FailedPrecondition for a source that is not watched, where TF gives None.
  [[nodiscard]] Tensor gradient(const Tensor& y, const Tensor& source);
  [[nodiscard]] Tensor gradient(const Tensor& y, const Variable& source);
  [[nodiscard]] Tensors gradient(const Tensor& y, const Tensors& sources);
  [[nodiscard]] Gradients gradient(const Tensor& y, const Variables& sources);
  [[nodiscard]] Tensors gradient(const Tensor& y, std::initializer_list<Tensor> sources) {
    return gradient(y, Tensors(sources));
  }
  [[nodiscard]] Gradients gradient(const Tensor& y, std::initializer_list<Variable> sources) {
    return gradient(y, Variables(sources));
  }

 private:
  class Record;
  std::unique_ptr<Record> record_;
};

}  // namespace reckon
