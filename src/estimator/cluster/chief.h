#pragma once

#include <map>

#include "estimator/cluster/trainer.h"
#include "estimator/inputs.h"

namespace reckon {

/// The trainer that also fills the servers, stops all trainers for each checkpoint, and decides when training ends.
/// Until its first step it has the variables to itself, so the first checkpoint and the hooks come before any worker.
class Chief : public Trainer {
 public:
  using Trainer::Trainer;

  RunContext start(const TrainingCall& call) override;
  bool admit(RunContext& context, int64_t limit) override;
  Snapshot snapshot(RunContext& context, const Variables& variables) override;

 private:
  // What a checkpoint's variables go with.
  struct Mark {
    std::vector<Positions> shares;
    int64_t examples = 0;
  };

  int64_t count_trainers();
  void open(RunContext& context);
  void recover() override;
  /// Begins a generation with the values that `source` has, and frees them.
  void fill_servers(Session& source, bool is_first);
  void plan_next_save();

  /// Nothing if it must be asked again.
  std::optional<bool> try_to_admit(RunContext& context, int64_t limit);
  void pause(RunContext& context);

  std::optional<TrainingCall> call_;
  std::map<int64_t, Mark> marks_;  // By global step, from the model folder's newest checkpoint on.
  int64_t next_save_step_ = 0;
  Clock::time_point next_save_time_;
  bool has_ended_ = false;
};

}  // namespace reckon
