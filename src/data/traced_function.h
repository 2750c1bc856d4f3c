#pragma once

#include "data/stage.h"
#include "graph/function.h"
#include "runtime/plan.h"

namespace reckon {

/// A user's function of one element, as ops.
struct TracedFunction {
  /// `stage` names the caller in errors. Throws InvalidArgument if the ops use a variable or another input.
  TracedFunction(std::string_view stage, const Stage& input, FunctionRef<Nest(const Nest&)> fn);

  Function function;
  Arguments captured;
};

/// Runs one on elements. One thread at a time may use it.
class FunctionRunner {
 public:
  explicit FunctionRunner(const TracedFunction& traced);

  /// The pass and the element's index in it select the random numbers.
  void run(const Pass& pass, int64_t index, const Values& element, Values& results);

 private:
  const Arguments& captured_;
  ResourceStore no_resources_{0};
  Plan plan_;
  Values feeds_;
};

}  // namespace reckon
