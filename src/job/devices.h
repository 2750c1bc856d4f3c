// The key run.devices. Reading a job only checks its spelling, so that a folder opens on a machine without them.
#pragma once

#include "job/job.h"

namespace reckon::job {

void check_device_names(const Setting& devices);

/// From run.session_config.
SessionConfig read_session_config(const Setting& section);

/// Training splits each batch among them, and all else runs on the first. Throws if one is not there.
void train_on_devices(Job& job);

/// For the other commands: the first device. Unless `is_asked_for`, the CPU stands in for one that is not there.
void infer_on_device(Job& job, bool is_asked_for);

}  // namespace reckon::job
