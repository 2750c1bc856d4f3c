#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "estimator/peers.h"
#include "reckon/estimator/model_fn.h"

namespace reckon {

class Membership;

/// All that differs between training on one core and on many machines. The step loop and the model are the same for
/// each. This base class trains in one process; the others override what they change.
class Strategy {
 public:
  virtual ~Strategy() = default;

  /// Only the chief writes checkpoints and summaries.
  [[nodiscard]] virtual bool is_chief() const { return true; }

  /// False in the task that only evaluates.
  [[nodiscard]] virtual bool trains() const { return true; }
  /// The number of processes whose batches make one step together.
  [[nodiscard]] virtual int64_t batches_in_step() const { return 1; }
  /// Null unless TF_CONFIG describes a cluster.
  [[nodiscard]] virtual Membership* membership() const { return nullptr; }

  /// Only the chief calls `make`. Each process gets what that returns, so all must ask, and in the same order.
  [[nodiscard]] virtual std::string from_chief(FunctionRef<std::string()> make) const { return make(); }

  /// The same, for a look at the model folder on which processes that train in step must agree. Others look themselves.
  [[nodiscard]] virtual std::string as_chief_sees(FunctionRef<std::string()> look) const { return look(); }

  /// Those among which this process splits its batch. Empty: it is not split.
  [[nodiscard]] virtual const std::vector<Device>& devices() const {
    static const std::vector<Device> none;
    return none;
  }

  /// Calls `build` with a replica's share of `batch`. One whose replicas meet does that through `build_replica`.
  [[nodiscard]] virtual EstimatorSpec replicate(const Nest& batch,
                                                FunctionRef<EstimatorSpec(const Nest&)> build) const {
    return build(batch);
  }

  /// For one call of `train`.
  [[nodiscard]] virtual std::unique_ptr<Peers> meet_peers() const { return std::make_unique<Peers>(); }
};

}  // namespace reckon
