#pragma once

#include <string>

#include "reckon/graph/nest.h"
#include "reckon/runtime/session.h"

namespace reckon {

/// Exports a model that has no Estimator, with the values that its variables have in `session`. Its one signature is
/// kDefaultSignatureKey, from the map `inputs` to the map `outputs`. Throws FailedPrecondition if `export_dir` holds
/// anything, and otherwise as Estimator::export_saved_model does.
void simple_save(const Session& session, const std::string& export_dir, const Nest& inputs, const Nest& outputs);

}  // namespace reckon
