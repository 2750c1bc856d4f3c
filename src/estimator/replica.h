#pragma once

#include <vector>

#include "base/function_ref.h"
#include "reckon/estimator/model_fn.h"

namespace reckon {

/// `Strategy::replicate` for a model whose replicas meet. It calls `build` once, under a MeetingScope, and the spec's
/// loss is that of all replicas. With several `devices`, each plan then splits the batch and has a replica on each.
EstimatorSpec build_replica(const Nest& batch, FunctionRef<EstimatorSpec(const Nest&)> build,
                            const std::vector<Device>& devices = {});

}  // namespace reckon
