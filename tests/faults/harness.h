#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cli/workspace.h"
#include "support/programs.h"

namespace reckon {

/// What a model folder holds, without what differs from run to run: event files, the numbers of exports, and whether a
/// checkpoint was known to be the last.
using Contents = std::map<std::string, uint64_t>;

inline constexpr int kKilled = 137;

/// A Workspace whose job has a network with dropout, and shuffles. It keeps two checkpoints, the best and exports.
class FaultyWorkspace : public Workspace {
 protected:
  FaultyWorkspace() { write_job(/*steps=*/30, /*every=*/10); }

  static constexpr std::string_view kTrain = "reckon train job.yaml --model-dir model --json";

  /// It saves and evaluates `every` steps.
  void write_job(int64_t steps, int64_t every) const;
  /// Runs the job to its end in this process, which is quicker than in another.
  void train_here(std::string_view folder = "model") const;

  /// Runs a command under a `fault` of preload/injector.cc, in the folder "model".
  [[nodiscard]] Outcome with_fault(std::string_view fault, int64_t at, std::string_view command = kTrain) const;
  /// The lines of the latest such run's log.
  [[nodiscard]] std::vector<std::string> calls() const;

  [[nodiscard]] Contents contents(std::string_view folder = "model") const;
  /// Succeeds if each checkpoint and export that a reader would find is whole.
  [[nodiscard]] testing::AssertionResult is_sound(std::string_view folder = "model") const;
  /// The files and folders that a write has left unfinished.
  [[nodiscard]] std::vector<std::string> litter(std::string_view folder = "model") const;
  void remove(std::string_view name) const;
};

}  // namespace reckon
