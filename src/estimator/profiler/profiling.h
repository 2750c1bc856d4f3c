#pragma once

#include <memory>
#include <vector>

#include "base/recorder.h"
#include "reckon/estimator/profiler.h"
#include "reckon/estimator/run_config.h"

namespace reckon {

/// For training, which reads its first batch before any hook has seen the session: the recorder that the ProfilerHooks
/// among `hooks` will use. Null if there are none.
std::shared_ptr<timing::Recorder> start_profilers(const Hooks& hooks, const RunConfig& config, bool is_chief);

TimeProfile add_up(const std::vector<timing::Total>& totals);

/// The latest of those that ended after the tick `since`.
std::vector<TraceEvent> trace_events(const timing::Recorder& recorder, int64_t since);

}  // namespace reckon
