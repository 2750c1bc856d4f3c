// What a binding for another language needs of an Optimizer beyond the rest. A C++ program has no use for it.
#pragma once

#include <string>

namespace reckon::binding {

/// While it lives, an optimizer that this thread first uses in a graph names its variables "PREFIXAdam/...", as Keras
/// does outside a head, and not "training/Adam/...".
class OptimizerPrefix {
 public:
  explicit OptimizerPrefix(std::string prefix);
  ~OptimizerPrefix();
  OptimizerPrefix(const OptimizerPrefix&) = delete;
  OptimizerPrefix& operator=(const OptimizerPrefix&) = delete;

 private:
  std::string outer_;
};

}  // namespace reckon::binding
