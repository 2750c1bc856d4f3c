#pragma once

#include "reckon/estimator/best_checkpoints.h"
#include "reckon/estimator/estimator.h"

namespace reckon {

/// Keeps the folder that reckon/estimator/best_checkpoints.h describes. Its file "ranking" says what is in it, and
/// names only whole checkpoints wherever a change is interrupted. The next change clears up the rest.
class BestFolder {
 public:
  /// Only mends damage. Throws FailedPrecondition if the folder is ranked in another way.
  BestFolder(const Estimator& estimator, const std::string& name, const KeepBest& settings);

  [[nodiscard]] bool is_empty() const { return ranked_.empty(); }

  /// Keeps the checkpoint `prefix` if `value` is finite and among the best.
  void offer(const std::string& prefix, int64_t global_step, double value);

 private:
  bool rank_again(const std::string& eval_dir);
  void commit() const;

  std::string folder_;
  std::string metric_;
  Goal goal_;
  size_t keep_;
  std::vector<BestCheckpoint> ranked_;
};

/// For a reader: the best checkpoint that is whole, with a warning if a better one is lost.
std::optional<std::string> best_whole_checkpoint(const std::string& model_dir);

}  // namespace reckon
