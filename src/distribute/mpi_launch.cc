#include "distribute/mpi_launch.h"

#include "base/environment.h"
#include "base/messages.h"
#include "formats/numbers.h"

namespace reckon::distribute {
namespace {

int launch_number(const char* variable) {
  return static_cast<int>(parse_integer(environment_variable(variable)).value_or(-1));
}

}  // namespace

std::optional<MpiPlace> mpi_place() {
  const MpiPlace place{launch_number("OMPI_COMM_WORLD_RANK"), launch_number("OMPI_COMM_WORLD_SIZE")};
  if (place.size <= 1) return std::nullopt;
  if (place.rank < 0 || place.rank >= place.size) {
    fail("OMPI_COMM_WORLD_RANK is {}; it must be from 0 to {}.", quote(environment_variable("OMPI_COMM_WORLD_RANK")),
         place.size - 1);
  }
  return place;
}

void refuse_other_mpi() {
  if (const int size = launch_number("PMI_SIZE"); size > 1 && !mpi_place()) {
    fail<Unimplemented>(
        "PMI_SIZE is {}, so a launcher other than Open MPI's has started this process. Use Open MPI's mpirun, or to "
        "train alone, unset PMI_SIZE.",
        size);
  }
}

}  // namespace reckon::distribute
