#include "cli/version_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "base/machine.h"
#include "base/modules.h"
#include "kernels/target.h"
#include "reckon/base/version.h"

namespace reckon::cli {

std::string version_text() {
  std::vector<std::string> modules;
  for (const char* name : {"grpc", "mpi", "parquet", "cuda"}) {
    modules.push_back(fmt::format("{}{}", OptionalModule{name}.is_built() ? "" : "no ", name));
  }
  return fmt::format(
      "reckon {}\n"
      "built with  {}\n"
      "modules     {}\n"
      "kernels     {}\n"
      "cores       {}\n",
      version(), RECKON_COMPONENTS, fmt::join(modules, ", "), kernels::dispatched_target(), usable_cores());
}

}  // namespace reckon::cli
