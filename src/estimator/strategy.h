#pragma once

#include "base/function_ref.h"
#include "reckon/estimator/model_fn.h"
#include "runtime/program.h"

namespace reckon {

/// All that differs between training on one core and on many machines. The step loop and the model are the same for
/// each. This base class trains in one process; the others override what they change.
class Strategy {
 public:
  virtual ~Strategy() = default;

  /// Only the chief writes checkpoints and summaries.
  [[nodiscard]] virtual bool is_chief() const { return true; }

  /// Calls `build` once for each replica in this process, with that replica's share of `batch`, and joins the results.
  [[nodiscard]] virtual EstimatorSpec replicate(const Nest& batch,
                                                FunctionRef<EstimatorSpec(const Nest&)> build) const {
    return build(batch);
  }

  /// Runs on each plan before the other passes. It decides who holds the variables and how gradients meet, by
  /// replacing the ops of ops/variable_resource.h and ops/apply.h.
  virtual void rewrite(Program& /*program*/) const {}
};

}  // namespace reckon
