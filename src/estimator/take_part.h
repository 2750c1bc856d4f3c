#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/function_ref.h"
#include "estimator/strategy.h"
#include "reckon/estimator/run_config.h"

namespace reckon {

/// That of this thread's binding::InterruptionScope. A stop signal that has been deferred counts too.
std::function<bool()>& interruption_check();

/// What the processes set out to do. A task that starts late tells by it whether that is done.
struct Mission {
  std::string job;  ///< Of `reckon train`, as it was given.
  /// The part of the job that decides a trainer's batches and updates. A worker does not outlast a change to it.
  std::string recipe;
  std::optional<int64_t> max_steps = std::nullopt;
  /// Whether this process was told from outside to stop. The job is then not over.
  std::function<bool()> is_interrupted = interruption_check();
};

class JobScope;

/// For one call of `train` in `take_part`'s work. A second for the same folder is refused while it lives.
class TrainingTurn {
 public:
  TrainingTurn();
  ~TrainingTurn();
  TrainingTurn(const TrainingTurn&) = delete;
  TrainingTurn& operator=(const TrainingTurn&) = delete;

  /// Before the first step. The chief makes its folder, if that is new. And from here to the end of the job, a stop
  /// signal that the program leaves alone has training save, and then ends the process.
  void begin_steps() const;

 private:
  JobScope& job_;
};

/// Calls `work` with this process's strategy. On a cluster the job lasts until the chief's `work` returns, and `work`
/// is not called on a parameter server, or once the job is over. A call inside another, for the same model folder, is
/// part of the same job. The chief has the folder to itself meanwhile, and first repairs it.
void take_part(const RunConfig& config, const Mission& mission, FunctionRef<void(const Strategy&)> work);

}  // namespace reckon
