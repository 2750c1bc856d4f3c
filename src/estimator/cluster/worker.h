#pragma once

#include "estimator/cluster/trainer.h"

namespace reckon {

/// A trainer other than the chief. It reads no checkpoint, and trains for as long as the coordinator admits it.
class Worker : public Trainer {
 public:
  using Trainer::Trainer;
  ~Worker() override;

  RunContext start(const TrainingCall& call) override;
  bool admit(RunContext& context, int64_t limit) override;

 private:
  void recover() override;
  void initialize_local_variables(const ModelGraph& model);
};

}  // namespace reckon
