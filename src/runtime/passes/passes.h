// Each pass is described at its switch, in reckon/runtime/passes.h.
#pragma once

#include "device/choice.h"
#include "reckon/runtime/passes.h"
#include "runtime/program.h"

namespace reckon {

void fold_constants(Program& program);
void merge_duplicates(Program& program);
void fuse_dense(Program& program);
void pack_lookups(Program& program);
void pack_updates(Program& program);
void work_ahead(Program& program);
void fuse_loops(Program& program);

/// Runs those that are switched on, in the order above.
void optimize(Program& program, const Passes& passes);
/// The same, and then `place` if the program uses a device.
void optimize(Program& program, Passes passes, const DeviceChoice& devices);

}  // namespace reckon
