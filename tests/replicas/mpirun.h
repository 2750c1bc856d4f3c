#pragma once

#include <fmt/format.h>

#include <cstdlib>
#include <string>

namespace reckon {

/// The start of a command. The ranks talk through shared memory, and to mpirun on loopback. But mpirun also listens on
/// every interface, and refuses to be kept to loopback, so it gets a network of its own where the system allows that.
inline std::string mpirun(int ranks) {
  // NOLINTNEXTLINE(bugprone-command-processor)
  static const bool can_isolate = std::system("unshare -rn ip link set lo up 2>/dev/null") == 0;
  return fmt::format(
      "{}timeout 300 mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,sm -n {} ",
      can_isolate ? R"(unshare -rn sh -c 'ip link set lo up && exec "$@"' - )" : "", ranks);
}

}  // namespace reckon
