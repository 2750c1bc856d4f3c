// The best checkpoints of a run are linked into a folder of their own, "best" in the model folder, or "best_NAME" for
// an evaluation with a name. No rotation touches them there. To Reckon and to TensorFlow that is a model folder whose
// "latest" checkpoint is the best one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reckon/estimator/goal.h"

namespace reckon {

struct KeepBest {
  std::string metric = "loss";  ///< Empty: none are kept.
  int64_t keep = 1;
  std::optional<Goal> goal = std::nullopt;
};

struct BestCheckpoint {
  std::string path;  ///< To pass as a `checkpoint_path`.
  int64_t global_step = 0;
  double value = 0;  ///< Of the metric.
};

/// The best first, and of equals the earliest; none if none were kept. `name` is the evaluation's. Throws DataLoss.
std::vector<BestCheckpoint> best_checkpoints(const std::string& model_dir, const std::string& name = "");

}  // namespace reckon
