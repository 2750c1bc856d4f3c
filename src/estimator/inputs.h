// Where the inputs of a training session start, and how far they have got.
#pragma once

#include <optional>
#include <vector>

#include "checkpoint/training_state.h"
#include "data/stage.h"
#include "reckon/estimator/hook.h"

namespace reckon {

/// One for each input of a session.
using Positions = std::vector<Position>;

Positions positions_of(const Session& session);

/// Puts the inputs where this call starts, and reads one batch, so that bad input is found before anything is written.
void start_inputs(RunContext& context, const std::optional<TrainingState>& saved, Resume how);

}  // namespace reckon
