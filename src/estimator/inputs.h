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

/// Whether the shares have different rows, as those of a job's pipeline do. Otherwise each reads all of its trainer's
/// own input, and no trainer can take over another's.
bool inputs_are_split(const Session& session);

/// For the chief, once: where each of `count` shares starts. It has the rules of `start_inputs`, and leaves the inputs
/// at the start of share 0. The checkpoint may be of any number of shares.
std::vector<Positions> plan_shares(RunContext& context, const std::optional<TrainingState>& saved, Resume how,
                                   int64_t count, bool in_step);

/// Between any two steps: goes to positions that `plan_shares` gave for that share, or `positions_of` on any trainer
/// that was reading it. It costs nothing if the inputs are there already. Throws FailedPrecondition if they are split,
/// and this trainer's files are not those that the positions are in.
void seek_inputs(RunContext& context, InputShare share, const Positions& positions);

/// For a checkpoint. `shares` is not empty.
TrainingState state_of_shares(uint64_t seed, std::vector<Positions> shares, bool in_step);

}  // namespace reckon
