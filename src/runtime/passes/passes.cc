#include "runtime/passes/passes.h"

#include "runtime/passes/hash_in_place.h"
#include "runtime/passes/place.h"

namespace reckon {

void optimize(Program& program, const Passes& passes) {
  if (passes.fold_constants) fold_constants(program);
  if (passes.merge_duplicates) merge_duplicates(program);
  if (passes.fuse_dense) fuse_dense(program);
  if (passes.pack_lookups) {
    hash_in_place(program);
    pack_lookups(program);
    pack_updates(program);
  }
  if (passes.work_ahead) work_ahead(program);
  if (passes.fuse_loops) fuse_loops(program);
}

void optimize(Program& program, Passes passes, const DeviceChoice& devices) {
  if (!uses_devices(program, devices)) return optimize(program, passes);
  passes.pack_lookups = false;  // A packed node's tables could be on several devices.
  passes.fuse_loops = false;    // A loop has no twin.
  spell_out_meetings(program);
  optimize(program, passes);
  place(program, devices);
}

}  // namespace reckon
