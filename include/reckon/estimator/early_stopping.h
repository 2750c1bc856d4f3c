// Hooks that end training when its evaluations say so. Those are read from the event files, so a restart loses none,
// and a run that has stopped stops again at once until the rule is relaxed. A notice gives the reason.
//
// An unknown metric throws NotFound, listing the known ones: in train_and_evaluate before the first step, and
// otherwise as soon as there is an evaluation.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "reckon/estimator/estimator.h"
#include "reckon/estimator/goal.h"

namespace reckon {

struct EarlyStoppingOptions {
  std::string eval_dir;   ///< Empty: that of train_and_evaluate's EvalSpec, or else the estimator's.
  int64_t min_steps = 0;  ///< Evaluations before this global step do not count.
  /// Set at most one, to look in a call's first step and then so often, as TF does. With neither, the hook looks right
  /// after each evaluation of train_and_evaluate, and every 60 seconds for those of other programs.
  std::optional<double> run_every_secs = std::nullopt;
  std::optional<int64_t> run_every_steps = std::nullopt;
};

/// Stop once an evaluation is beyond `threshold`.
Shared<Hook> stop_if_higher_hook(const Estimator& estimator, const std::string& metric_name, double threshold,
                                 const EarlyStoppingOptions& options = {});
Shared<Hook> stop_if_lower_hook(const Estimator& estimator, const std::string& metric_name, double threshold,
                                const EarlyStoppingOptions& options = {});

/// Stop once an evaluation is so many steps after the best one before it. Both warn if the metric's name says that it
/// should go the other way.
Shared<Hook> stop_if_no_increase_hook(const Estimator& estimator, const std::string& metric_name,
                                      int64_t max_steps_without_increase, const EarlyStoppingOptions& options = {});
Shared<Hook> stop_if_no_decrease_hook(const Estimator& estimator, const std::string& metric_name,
                                      int64_t max_steps_without_decrease, const EarlyStoppingOptions& options = {});

struct PatienceOptions {
  std::optional<Goal> goal = std::nullopt;
  double min_delta = 0;  ///< An improvement must be larger than this.
  std::string eval_dir;  ///< As in EarlyStoppingOptions, like the next.
  int64_t min_steps = 0;
};

/// Stops after `patience` evaluations in a row that do not improve on the best one before them.
Shared<Hook> stop_if_no_improvement_hook(const Estimator& estimator, const std::string& metric_name, int64_t patience,
                                         const PatienceOptions& options = {});

/// As in EarlyStoppingOptions.
struct ShouldStopOptions {
  std::optional<double> run_every_secs = std::nullopt;
  std::optional<int64_t> run_every_steps = std::nullopt;
};

/// Stops when `should_stop_fn` returns true.
Shared<Hook> make_early_stopping_hook(const Estimator& estimator, std::function<bool()> should_stop_fn,
                                      const ShouldStopOptions& options = {});

}  // namespace reckon
