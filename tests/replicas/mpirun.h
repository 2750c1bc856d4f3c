#pragma once

#include <fmt/format.h>

#include <string>

namespace reckon {

/// The start of a command. The ranks talk through shared memory, and to mpirun on loopback.
inline std::string mpirun(int ranks) {
  return fmt::format(
      "timeout 300 mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,sm "
      "--prtemca oob_tcp_if_include lo --prtemca prte_if_include lo -n {} ",
      ranks);
}

}  // namespace reckon
