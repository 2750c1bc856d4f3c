// What a binding for another language needs of an Estimator beyond the rest. A C++ program has no use for it.
#pragma once

#include <functional>

#include "reckon/estimator/estimator.h"

namespace reckon::binding {

/// From here on the estimator and its copies do as TF's where they would otherwise throw or do nothing. Without a
/// checkpoint, `evaluate` and `predict` use the initial weights. `predict` takes empty input. `train_and_evaluate`
/// starts its input anew whenever `train` would.
void be_as_lenient_as_tensorflow(const Estimator& estimator);

/// While it lives, the tasks of a cluster that this thread plays stop waiting for the others once `is_interrupted`
/// returns true. Any thread may call that function, and often.
class InterruptionScope {
 public:
  explicit InterruptionScope(std::function<bool()> is_interrupted);
  ~InterruptionScope();
  InterruptionScope(const InterruptionScope&) = delete;
  InterruptionScope& operator=(const InterruptionScope&) = delete;

 private:
  std::function<bool()> outer_;
};

}  // namespace reckon::binding
