// The last pass: which nodes run on a device, and the copies that this calls for. docs/gpu.md gives the rules.
#pragma once

#include "device/choice.h"
#include "runtime/program.h"

namespace reckon {

/// Whether any node or variable asks for a device that is no CPU. Throws if that is not there.
bool uses_devices(const Program& program, const DeviceChoice& choice);

/// Runs before the other passes, in a program that uses devices.
void spell_out_meetings(Program& program);

/// Feeds and fetches stay on the host.
void place(Program& program, const DeviceChoice& choice);

}  // namespace reckon
