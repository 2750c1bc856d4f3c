#pragma once

#include "distribute/task.h"
#include "estimator/take_part.h"

namespace reckon {

/// `take_part` for a task of a cluster, from its start to the end of the job. `local` is how it would train alone.
void play_role(const distribute::Task& task, const RunConfig& config, const Mission& mission, const Strategy& local,
               FunctionRef<void(const Strategy&)> work);

}  // namespace reckon
