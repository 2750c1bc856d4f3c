#include "estimator/take_part.h"

#include <utility>

#include "base/files.h"
#include "distribute/mpi_launch.h"
#include "estimator/cluster/roles.h"
#include "estimator/mpi_job.h"
#include "reckon/estimator/binding.h"

namespace reckon {
namespace {

// The job that this thread is in.
class JobScope {
 public:
  JobScope(const RunConfig& config, const Strategy& strategy)
      : folder_(absolute_path(config.model_dir)), strategy_(strategy), outer_(std::exchange(innermost_, this)) {}
  ~JobScope() { innermost_ = outer_; }
  JobScope(const JobScope&) = delete;
  JobScope& operator=(const JobScope&) = delete;

  static bool is_open() { return innermost_ != nullptr; }
  static const Strategy* strategy_for(const RunConfig& config) {
    return is_open() && innermost_->folder_ == absolute_path(config.model_dir) ? &innermost_->strategy_ : nullptr;
  }

 private:
  static inline thread_local const JobScope* innermost_ = nullptr;

  std::string folder_;
  const Strategy& strategy_;
  const JobScope* outer_;
};

}  // namespace

std::function<bool()>& interruption_check() {
  thread_local std::function<bool()> check = [] { return false; };
  return check;
}

binding::InterruptionScope::InterruptionScope(std::function<bool()> is_interrupted)
    : outer_(std::exchange(interruption_check(), std::move(is_interrupted))) {}

binding::InterruptionScope::~InterruptionScope() { interruption_check() = std::move(outer_); }

// Another model that a hook trains in the middle of a job is this process's own affair.
void take_part(const RunConfig& config, const Mission& mission, FunctionRef<void(const Strategy&)> work) {
  if (const Strategy* current = JobScope::strategy_for(config)) return work(*current);
  const auto work_in_scope = [&](const Strategy& strategy) {
    const JobScope scope(config, strategy);
    work(strategy);
  };
  const Strategy plain;
  const Strategy& alone = config.train_distribute ? *config.train_distribute : plain;
  if (!JobScope::is_open()) {
    if (const std::optional<distribute::Task> task = distribute::task_from_environment()) {
      return play_role(*task, config, mission, alone, work_in_scope);
    }
    distribute::refuse_other_mpi();
    if (distribute::mpi_place()) return take_part_as_rank(config, mission, work_in_scope);
  }
  work_in_scope(alone);
}

}  // namespace reckon
