// The keys of a job that watch a metric: train.early_stopping, eval.keep_best and export.best.
#pragma once

#include <optional>

#include "job/setting.h"
#include "reckon/estimator/early_stopping.h"
#include "reckon/estimator/training.h"

namespace reckon::job {

struct EarlyStopping {
  std::string metric;
  int64_t patience = 0;
  PatienceOptions options;
};

std::optional<EarlyStopping> read_early_stopping(const Setting& setting);
std::optional<KeepBest> read_keep_best(const Setting& setting, int64_t default_keep, Names other_keys = {});

/// Refuses such a key, if it is set, unless the model has its metric and that has a goal.
void check_watched_metric(const Setting& setting, const Estimator& estimator, const InputFn& eval_input_fn);

}  // namespace reckon::job
