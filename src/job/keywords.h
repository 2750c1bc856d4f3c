// Keyword arguments that are objects in TF, and a name or a map with a `type` in a job.
#pragma once

#include "job/setting.h"
#include "job/trait.h"
#include "reckon/nn/initializers.h"
#include "reckon/nn/layers.h"
#include "reckon/nn/losses.h"
#include "reckon/nn/optimizers.h"
#include "reckon/ops/combiner.h"

namespace reckon::job {

Combiner read_combiner(const Setting& setting, Combiner fallback, Traits& traits);
Activation read_activation(const Setting& setting, Traits& traits);
Reduction read_reduction(const Setting& setting);
/// Empty if the setting is not set.
Initializer read_initializer(const Setting& setting);

/// A number, or a map that describes a schedule.
LearningRate read_learning_rate(const Setting& setting);

/// What a model does about its optimizer when the job does not say.
struct OptimizerDefaults {
  std::string type;
  /// As in TF, a model may give its own rate to any optimizer that is only named. Unset: the optimizer's.
  std::optional<LearningRate> learning_rate;
  bool is_v1 = false;  ///< The optimizers are those of tf.compat.v1.train, and take its keywords too.
  /// The rate and initial accumulator of Adagrad and FTRL, however they are asked for. Unset: their own.
  std::optional<AdagradOptions> accumulating = std::nullopt;
};
Optimizer read_optimizer(const Setting& setting, OptimizerDefaults defaults, Traits& traits);

}  // namespace reckon::job
