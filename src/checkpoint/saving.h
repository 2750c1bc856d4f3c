// Changing the checkpoints of a model folder, so that a kill or a failure at any moment loses none that is listed.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "checkpoint/training_state.h"
#include "formats/bundle.h"
#include "tensor/value.h"

namespace reckon {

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
/// the oldest of those with its stem. If it fails, it removes what it has written.
void save_checkpoint(const std::string& prefix, const std::map<std::string, Value>& tensors,
                     const SaveSettings& settings = {});

/// The same in two halves, as with `begin_bundle`. Until the second has run, the folder takes no other save.
[[nodiscard]] std::function<void()> begin_checkpoint(const std::string& prefix,
                                                     const std::map<std::string, Value>& tensors,
                                                     const SaveSettings& settings);

/// For a trainer that has just claimed the folder: removes what a killed one left, sets aside the newest checkpoints if
/// they are damaged, and mends the list. If none is whole, it throws DataLoss and moves nothing.
void repair_folder(const std::string& folder, int64_t keep);

/// Deletes the folder's own checkpoints and their list.
void remove_checkpoints(const std::string& folder);

}  // namespace reckon
