// Which devices there are, and how a session may use them. docs/gpu.md has the whole story.
#pragma once

#include "reckon/tensor/device.h"

namespace reckon {

/// These hold for the whole process, from the first session that uses the GPU with them.
struct GPUOptions {
  /// The share of each GPU's memory that tensors may take, from 0 to 1. 0: no limit.
  double per_process_gpu_memory_fraction = 0;
  /// False: that share is claimed at once, so that no other process takes it. Without a share, memory is always claimed
  /// as it is needed.
  bool allow_growth = false;
};

/// What TF calls ConfigProto.
struct SessionConfig {
  /// A DeviceScope that names a GPU which is not there then means the CPU, and is no error. An op that has no kernel
  /// for its device runs on the CPU either way.
  bool allow_soft_placement = false;
  /// Logs where each op of each plan runs.
  bool log_device_placement = false;
  GPUOptions gpu_options;
};

/// The number of GPUs that can be used: 0 in a build without CUDA.
int gpu_count();

/// Throws FailedPrecondition, with the reason and the remedy, unless this machine and this build have the device.
void require_device(const Device& device);

}  // namespace reckon
