#include "runtime/passes/passes.h"

namespace reckon {

void optimize(Program& program, const Passes& passes) {
  if (passes.fold_constants) fold_constants(program);
  if (passes.merge_duplicates) merge_duplicates(program);
  if (passes.fuse_dense) fuse_dense(program);
  if (passes.pack_lookups) {
    pack_lookups(program);
    pack_updates(program);
  }
  if (passes.work_ahead) work_ahead(program);
}

}  // namespace reckon
