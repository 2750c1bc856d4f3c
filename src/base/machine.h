// What this process may use of the machine, with affinity masks, control groups and resource limits counted in.
#pragma once

#include <cstdint>
#include <string>

namespace reckon {

std::string host_name();

int usable_cores();

/// The most bytes that the process could still allocate and touch.
int64_t usable_memory();

}  // namespace reckon
