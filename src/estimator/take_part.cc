#include "estimator/take_part.h"

#include <utility>

#include "base/files.h"
#include "base/stop_signals.h"
#include "checkpoint/claim.h"
#include "checkpoint/saving.h"
#include "distribute/mpi_launch.h"
#include "estimator/cluster/membership.h"
#include "estimator/cluster/roles.h"
#include "estimator/mpi_job.h"
#include "reckon/estimator/binding.h"

namespace reckon {

// The job that this thread is in.
class JobScope {
 public:
  /// `claim` is the chief's. It borrows its arguments.
  JobScope(const RunConfig& config, const Strategy& strategy, std::optional<FolderClaim>& claim,
           std::optional<BorrowedSignals>& signals)
      : strategy(strategy),
        claim(claim),
        signals(signals),
        folder_(absolute_path(config.model_dir)),
        outer_(std::exchange(innermost, this)) {}
  ~JobScope() { innermost = outer_; }
  JobScope(const JobScope&) = delete;
  JobScope& operator=(const JobScope&) = delete;

  [[nodiscard]] bool is_for(const RunConfig& config) const { return folder_ == absolute_path(config.model_dir); }

  static inline thread_local JobScope* innermost = nullptr;

  const Strategy& strategy;
  std::optional<FolderClaim>& claim;
  std::optional<BorrowedSignals>& signals;
  bool is_training = false;

 private:
  std::string folder_;
  JobScope* outer_;
};

namespace {

void play_part(const RunConfig& config, const Mission& mission, FunctionRef<void(const Strategy&)> work) {
  const Strategy plain;
  const Strategy& alone = config.train_distribute ? *config.train_distribute : plain;
  if (JobScope::innermost != nullptr) return work(alone);
  if (const std::optional<distribute::Task> task = distribute::task_from_environment()) {
    return play_role(*task, config, mission, alone, work);
  }
  distribute::refuse_other_mpi();
  distribute::mpi_place() ? take_part_as_rank(config, mission, work) : work(alone);
}

}  // namespace

TrainingTurn::TrainingTurn() : job_(*JobScope::innermost) {
  if (job_.is_training && job_.claim) job_.claim->refuse();
  job_.is_training = true;
}

TrainingTurn::~TrainingTurn() { job_.is_training = false; }

void TrainingTurn::begin_steps() const {
  if (job_.claim && job_.strategy.is_chief()) job_.claim->create();
  if (!job_.signals) job_.signals.emplace();
}

std::function<bool()>& interruption_check() {
  thread_local std::function<bool()> check = DeferredStop::is_pending;
  return check;
}

binding::InterruptionScope::InterruptionScope(std::function<bool()> is_interrupted)
    : outer_(std::exchange(interruption_check(),
                           [check = std::move(is_interrupted)] { return DeferredStop::is_pending() || check(); })) {}

binding::InterruptionScope::~InterruptionScope() { interruption_check() = std::move(outer_); }

// Another model that a hook trains in the middle of a job is this process's own affair.
void take_part(const RunConfig& config, const Mission& mission, FunctionRef<void(const Strategy&)> work) {
  const JobScope* outer = JobScope::innermost;
  if (outer != nullptr && outer->is_for(config)) return work(outer->strategy);
  std::optional<BorrowedSignals> signals;  // Outlives the rest, since it may end the process.
  // Before any server hears of this chief, which may be a second one.
  std::optional<FolderClaim> claim;
  if (outer != nullptr || config.is_chief()) claim.emplace(config.model_dir);
  try {
    play_part(config, mission, [&](const Strategy& strategy) {
      const JobScope scope(config, strategy, claim, outer != nullptr ? outer->signals : signals);
      if (claim && strategy.is_chief()) repair_folder(config.model_dir, config.keep_checkpoint_max);
      work(strategy);
    });
  } catch (const std::exception& error) {
    if (!signals || !BorrowedSignals::will_exit()) throw;
    if (dynamic_cast<const Halted*>(&error) == nullptr) log_message(Severity::kWarning, error.what());
  } catch (const Stopped&) {
    if (!signals || !BorrowedSignals::will_exit()) throw;
  }
}

}  // namespace reckon
