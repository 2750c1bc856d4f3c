#pragma once

#include "estimator/take_part.h"

namespace reckon {

/// `take_part` under mpirun. It returns when all ranks have done their `work`, so each then finds the chief's files
/// whole. An error on one rank is thrown on all.
void take_part_as_rank(const RunConfig& config, const Mission& mission, FunctionRef<void(const Strategy&)> work);

}  // namespace reckon
