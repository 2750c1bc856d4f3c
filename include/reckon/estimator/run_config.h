#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "reckon/runtime/passes.h"

namespace reckon {

class Strategy;

/// How an Estimator runs, as opposed to what it computes.
struct RunConfig {
  /// For initial weights, dropout and shuffles. Unset: one is drawn, and kept with the checkpoints.
  std::optional<uint64_t> tf_random_seed = std::nullopt;
  /// Summaries go to the event file at steps 1, 1 + this, and so on. 0: never.
  int64_t save_summary_steps = 100;
  /// A checkpoint is saved at the start and the end of training, and between them after this many steps or seconds.
  /// Set at most one; with neither, every 600 seconds.
  std::optional<int64_t> save_checkpoints_steps = std::nullopt;
  std::optional<double> save_checkpoints_secs = std::nullopt;
  /// Older checkpoints are deleted. 0: none are.
  int64_t keep_checkpoint_max = 5;
  /// How often the loss and the steps per second are logged. 0: never.
  int64_t log_step_count_steps = 100;
  /// Who holds the variables and who is chief. Unset: this process.
  std::shared_ptr<const Strategy> train_distribute;
  Passes passes;
};

}  // namespace reckon
