// Datasets whose deferred arguments get their values from outside any flat_map.
#pragma once

#include "data/stage.h"

namespace reckon {

/// From a value for each of `stage.deferred()`.
std::shared_ptr<const Bindings> bind_deferred(const Stage& stage, const Values& values);

/// The same stage without deferred arguments: they have these values, or each cursor computes them.
StagePtr with_values(const StagePtr& stage, const Values& values);
StagePtr self_contained(const StagePtr& stage);

/// Whether it is the result of `on_demand`, or of one of the two above for such a stage.
bool is_on_demand(const Stage& stage);

}  // namespace reckon
