#include "reckon/device/devices.h"

#include "base/messages.h"

namespace reckon {

int gpu_count() { return 0; }

void require_device(const Device& device) {
  if (device.is_cpu()) return;
  fail<FailedPrecondition>("The device {} was asked for, and this build of Reckon has no CUDA. Run on the CPU.",
                           device);
}

}  // namespace reckon
