// Learning rates that change with the step, by TF's formulas. Give one to an optimizer as its `learning_rate`, or call
// it on `global_step()` for a float32 tensor. Any function from a step to a scalar is a Schedule too.
#pragma once

#include <cstdint>
#include <vector>

#include "reckon/nn/learning_rate.h"

namespace reckon {

/// values[0] up to and including step boundaries[0], then values[1] up to boundaries[1], and so on.
Schedule piecewise_constant(const std::vector<int64_t>& boundaries, const std::vector<double>& values);

struct StaircaseOptions {
  bool staircase = false;  ///< Round step / decay_steps down, so that the rate falls in jumps.
};
/// learning_rate · decay_rate ^ (step / decay_steps).
Schedule exponential_decay(double learning_rate, int64_t decay_steps, double decay_rate,
                           const StaircaseOptions& options = {});
/// learning_rate / (1 + decay_rate · step / decay_steps).
Schedule inverse_time_decay(double learning_rate, int64_t decay_steps, double decay_rate,
                            const StaircaseOptions& options = {});

struct PolynomialDecayOptions {
  double end_learning_rate = 0.0001;
  double power = 1;
  bool cycle = false;  ///< After the end, go on along the curve that ends at the next multiple of `decay_steps`.
};
/// Falls to `end_learning_rate` at `decay_steps`, as (1 − step / decay_steps) ^ power does to 0.
Schedule polynomial_decay(double learning_rate, int64_t decay_steps, const PolynomialDecayOptions& options = {});

struct CosineDecayOptions {
  double alpha = 0;  ///< The last rate, as a share of the first.
};
/// Falls along half a cosine wave until `decay_steps`.
Schedule cosine_decay(double learning_rate, int64_t decay_steps, const CosineDecayOptions& options = {});

struct CosineDecayRestartsOptions {
  double t_mul = 2;  ///< How much longer each wave is than the one before; at least 1.
  double m_mul = 1;  ///< How much higher it starts.
  double alpha = 0;  ///< The rate at the end of each wave, as a share of the first.
};
/// Falls along half a cosine wave until `first_decay_steps`, and then again and again.
Schedule cosine_decay_restarts(double learning_rate, int64_t first_decay_steps,
                               const CosineDecayRestartsOptions& options = {});

/// Rises in a line from 0 to the rate that `schedule` starts with. `schedule` then begins, at its own step 0.
Schedule warm_up(int64_t warmup_steps, Schedule schedule);
/// The same, up to a rate that then stays.
Schedule warm_up(int64_t warmup_steps, double learning_rate);

}  // namespace reckon
