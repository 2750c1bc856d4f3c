// The file named "checkpoint" in a model folder, which lists the folder's bundles.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace reckon {

/// Bundle prefixes as the file spells them: relative to the folder, or absolute.
struct CheckpointList {
  std::string latest;
  std::vector<std::string> all;  ///< Oldest first.
  /// When the last checkpoint that was kept for good was written, in seconds since 1970.
  std::optional<double> last_preserved;
};

std::string checkpoint_list_path(const std::string& folder);

/// Nothing if the folder has no such file. Throws DataLoss if it is damaged or names no checkpoint.
std::optional<CheckpointList> read_checkpoint_list(const std::string& folder);

/// Replaces the file atomically.
void write_checkpoint_list(const std::string& folder, const CheckpointList& list);

}  // namespace reckon
