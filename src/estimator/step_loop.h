#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "reckon/estimator/hook.h"

namespace reckon {

struct StepLoop {
  Tensor op;  ///< What a step does.
  Tensor loss;
  Tensor batch_size;
  Tensor global_step;  ///< Its value after `op`.
  bool is_training = false;
  int64_t max_steps = std::numeric_limits<int64_t>::max();  ///< The global step to stop at; in evaluation, a count.

  /// The one loop, for training and evaluation under every strategy. It runs steps, and the hooks that are due, until
  /// the limit, the end of the input or a hook stops it. It calls every method of the hooks but `begin`.
  void run(RunContext& context, const Hooks& hooks) const;
};

/// Throws NanLossDuringTraining.
[[noreturn]] void refuse_divergence(std::string_view symptom, int64_t global_step);

}  // namespace reckon
