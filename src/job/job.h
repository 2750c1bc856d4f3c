#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "job/data.h"
#include "job/model.h"
#include "job/served_fields.h"
#include "job/watching.h"
#include "job/yaml/tree.h"
#include "reckon/estimator/run_config.h"

namespace reckon::job {

/// The newest format of the job file that this program reads, and the one that it writes.
inline constexpr int64_t kJobVersion = 1;

inline constexpr int64_t kLargestBatch = 1 << 22;

/// A job file, checked and ready to run. docs/job-file.md describes the keys.
struct Job {
  Yaml document;
  Data data;
  Model model;
  std::vector<ServedField> served;
  std::optional<WarmStartSettings> warm_start;
  std::map<std::string, std::string> vocabulary_files;  ///< By the name of the column.
  Names doubts;                                         ///< Probable mistakes, to tell whoever trains it.

  struct Train {
    int64_t batch_size = 128;
    std::optional<int64_t> max_steps;
    std::optional<int64_t> epochs;  ///< Unset: until `max_steps`.
    int64_t shuffle_buffer = 10'000;
    std::optional<EarlyStopping> early_stopping;
  } train;

  struct Eval {
    int64_t batch_size = 512;
    std::optional<int64_t> steps;
    std::optional<int64_t> every_steps;
    std::optional<KeepBest> keep_best;
    bool uses_best = false;  ///< In place of the newest checkpoint, once training is over.
  } eval;

  struct Exports {
    bool final = true;
    std::optional<KeepBest> best;
  } exports;

  RunConfig config;
  int threads = 0;

  /// For errors about a key that only some commands need.
  [[nodiscard]] Setting operator[](std::string_view section) const { return Setting(document)[section]; }
};

/// Throws JobError. It opens vocabulary files, but no tables.
Job read_job(Yaml document);

}  // namespace reckon::job
