// Training on several devices of one machine. docs/devices.md has the whole story.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "reckon/estimator/model_fn.h"
#include "reckon/nn/optimizer.h"
#include "reckon/tensor/device.h"

namespace reckon {

/// Splits each batch of the input among devices, and makes one update from all their gradients, as one device would
/// have from the whole batch. The model function is called once, and its ops are repeated for each device.
///   RunConfig config{.train_distribute = MirroredStrategy({"gpu:0", "gpu:1"})};
/// A call throws InvalidArgument if the batch size does not divide among the devices. A short last batch is fine.
class MirroredStrategy {
 public:
  /// Empty: all GPUs, or without any the CPU. "cpu:0", "cpu:1" and so on are there on any machine.
  /// Throws InvalidArgument for a bad or repeated name, and FailedPrecondition for a device that is not there.
  explicit MirroredStrategy(const std::vector<std::string>& devices = {});

  [[nodiscard]] const std::vector<Device>& devices() const;
  [[nodiscard]] int64_t num_replicas_in_sync() const { return static_cast<int64_t>(devices().size()); }

  operator std::shared_ptr<const Strategy>() const { return strategy_; }

 private:
  std::shared_ptr<const Strategy> strategy_;
};

struct ReplicateOptions {
  std::vector<std::string> devices;  ///< As for MirroredStrategy.
};

/// The older way to the same: a model function that mirrors itself in training and evaluation, and predicts on the
/// first device. It needs no `loss_reduction`, since the loss itself shows whether it is a sum or a mean.
ModelFn replicate_model_fn(ModelFn model_fn, const ReplicateOptions& options = {});

/// What TF's `replicate_model_fn` needs around an optimizer. Here gradients meet before any optimizer sees them, so it
/// does just what the one inside does.
class TowerOptimizer : public Optimizer {
 public:
  explicit TowerOptimizer(const Optimizer& optimizer) : Optimizer(optimizer) {}
};

}  // namespace reckon
