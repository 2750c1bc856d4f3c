#pragma once

#include "job/commands.h"
#include "report/findings.h"

namespace reckon::report {

/// Scores the checkpoint and the rows that `job::evaluate` would, and without any such rows the training ones. Throws
/// as that does, but if the job's own tables cannot be read, it leaves out what needs them, with a warning.
/// It writes nothing, and reads `files` once.
Findings analyze(const job::Request& request, const Names& files);

}  // namespace reckon::report
