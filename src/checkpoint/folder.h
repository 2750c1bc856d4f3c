// The checkpoints of a model folder, as a set.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "base/open_files.h"
#include "checkpoint/training_state.h"
#include "formats/bundle.h"
#include "reckon/checkpoint/tensor_files.h"
#include "tensor/value.h"

namespace reckon {

/// FOLDER/model.ckpt-STEP.
std::string checkpoint_prefix(const std::string& folder, int64_t step);

/// Prefixes, oldest first, so the last is the one to resume from.
std::vector<std::string> list_checkpoints(const std::string& folder);

/// `checkpoint` is a prefix, one of its files, or a folder for its newest one. Returns the prefix, or throws NotFound.
std::string find_checkpoint(const std::string& checkpoint);

/// Calls `read` with that prefix, and returns it. If a trainer deletes it meanwhile, the folder's newest is read
/// instead.
std::string read_checkpoint(const std::string& checkpoint, FunctionRef<void(const std::string& prefix)> read);

struct SaveSettings {
  std::optional<TrainingState> state;
  int64_t keep = 5;  ///< 0: all.
  /// Of the checkpoints that leave the list, one in so many hours stays on the disk. The clock survives restarts.
  std::optional<double> keep_every_n_hours;
  Partitions partitions;
};

/// Of those among `names` that the checkpoint has split over several names. TF restores them only in that form.
Partitions split_slots(const std::string& prefix, const std::vector<std::string>& names);

/// Writes the checkpoint `prefix`, which is FOLDER/STEM-STEP or FOLDER/STEM, makes it the folder's newest, and deletes
/// the oldest of those with its stem. Wherever it is interrupted, the folder's newest checkpoint is whole.
void save_checkpoint(const std::string& prefix, const std::map<std::string, Value>& tensors,
                     const SaveSettings& settings = {});

/// The same in two halves, as with `begin_bundle`. Until the second has run, the folder takes no other save.
[[nodiscard]] std::function<void()> begin_checkpoint(const std::string& prefix,
                                                     const std::map<std::string, Value>& tensors,
                                                     const SaveSettings& settings);

/// Makes the folder and locks it, since two trainers would delete each other's checkpoints.
/// Throws FailedPrecondition if another has it.
void claim_folder(const std::string& folder, std::optional<FolderLock>& lock);

/// Deletes the folder's own checkpoints and their list.
void remove_checkpoints(const std::string& folder);

}  // namespace reckon
