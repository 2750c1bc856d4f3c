// What an MPI launcher tells each process, in its environment.
#pragma once

#include <optional>

namespace reckon::distribute {

struct MpiPlace {
  int rank = 0;
  int size = 1;
};

/// Nothing unless Open MPI's mpirun has started this process and others. It does not load MPI.
std::optional<MpiPlace> mpi_place();

/// Throws Unimplemented if another MPI's launcher has: each rank would train alone, and all would write to one folder.
void refuse_other_mpi();

}  // namespace reckon::distribute
