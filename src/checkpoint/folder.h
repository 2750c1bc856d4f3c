// The checkpoints of a model folder, as a set.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/open_files.h"
#include "checkpoint/training_state.h"
#include "tensor/value.h"

namespace reckon {

std::string checkpoint_prefix(const std::string& folder, int64_t step);

/// Prefixes, oldest first, so the last is the one to resume from.
std::vector<std::string> list_checkpoints(const std::string& folder);

/// `checkpoint` is a prefix, or a folder for its newest one. Returns the prefix, or throws NotFound.
std::string find_checkpoint(const std::string& checkpoint);

/// Writes FOLDER/model.ckpt-STEP, makes it the newest, and then deletes all but `keep` checkpoints (0: none).
/// Wherever it is interrupted, the folder's newest checkpoint is whole. Returns the prefix.
std::string save_checkpoint(const std::string& folder, int64_t step, const std::map<std::string, Value>& tensors,
                            const TrainingState& state, int64_t keep);

/// Makes the folder and locks it, since two trainers would delete each other's checkpoints.
/// Throws FailedPrecondition if another has it.
void claim_folder(const std::string& folder, std::optional<FolderLock>& lock);

/// Deletes the folder's own checkpoints and their list.
void remove_checkpoints(const std::string& folder);

}  // namespace reckon
