#pragma once

#include "estimator/checkpoint_hook.h"
#include "estimator/model_graph.h"

namespace reckon {

/// The hooks of one call of `train`, in the order in which they run.
class TrainingHooks {
 public:
  /// The caller's and the model's.
  TrainingHooks(const ModelGraph& model, const TrainOptions& options);

  /// Adds those that write files. `restored` is the checkpoint that training starts from, or empty, and `was_cut_short`
  /// says whether the call that saved it did not come to its end.
  void add_chiefs(const ModelGraph& model, const RunConfig& config, const std::string& restored, bool was_cut_short,
                  const RoundSaves& round_saves, Peers& peers);

  /// Early stopping goes by the chief's evaluations, so the others leave it to the chief.
  void leave_stopping_to_chief();

  [[nodiscard]] const Hooks& all() const { return hooks_; }
  /// The one that saves to the model folder. Only the chief has it.
  [[nodiscard]] CheckpointHook* saver() const { return saver_; }

 private:
  void take(const Hooks& hooks);
  void add_summary_hooks(const ModelGraph& model, const RunConfig& config, bool was_cut_short);

  Hooks hooks_;
  std::vector<CheckpointHook::Settings> savers_;
  Listeners listeners_;
  CheckpointHook* saver_ = nullptr;
};

}  // namespace reckon
