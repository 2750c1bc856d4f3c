// What resuming needs and TF's format has no place for. It is a small text file beside the bundle, PREFIX.reckon, and
// training can do without it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace reckon {

struct TrainingState {
  uint64_t seed = 0;
  bool finished = false;                     ///< The call of `train` that saved it came to its end.
  std::vector<std::vector<int64_t>> inputs;  ///< The position of each input stream.
  /// With several trainers, `inputs` are those of the first share, and these are the same for each of the others.
  std::vector<std::vector<std::vector<int64_t>>> other_shares;
  bool in_step = false;  ///< As in InputShare. Only with `other_shares`.

  bool operator==(const TrainingState&) const = default;
};

std::string training_state_path(const std::string& prefix);

void write_training_state(const std::string& prefix, const TrainingState& state);

/// Nothing if the file is not there or, with a notice, if it cannot be understood.
std::optional<TrainingState> read_training_state(const std::string& prefix, bool notices = true);

/// Whether the file is there and cannot be understood, although it is not of a later version.
bool has_damaged_state(const std::string& prefix);

}  // namespace reckon
