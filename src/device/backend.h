// All that differs between a GPU and its simulation. The rest of this layer is written in ATen's ops, which run on any
// device.
#pragma once

#include <ATen/core/Tensor.h>

#include <span>
#include <vector>

#include "base/function_ref.h"
#include "reckon/device/devices.h"

namespace reckon {

/// The devices of one kind, by index. Work is queued, and only `download` waits for it. Tensors are contiguous.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual int count() const = 0;
  [[nodiscard]] virtual at::Device aten_device(int index) const = 0;
  /// Called once for each device, with options that set a limit.
  virtual void limit_memory(int index, const GPUOptions& options) = 0;

  /// Calls a kernel.
  virtual void run(FunctionRef<void()> kernel) { kernel(); }

  /// `host` may change as soon as this returns.
  virtual at::Tensor upload(const at::Tensor& host, int index) = 0;
  virtual void download(const at::Tensor& tensor, const at::Tensor& host) = 0;
  /// A copy on each of these other devices.
  virtual std::vector<at::Tensor> broadcast(const at::Tensor& tensor, std::span<const int> indices) = 0;
  /// The sum of tensors that are each on another device, on that of the first.
  virtual at::Tensor reduce(const std::vector<at::Tensor>& terms) = 0;
};

/// Of a device that `require_device` accepts, and that is no CPU.
Backend& backend_of(const Device& device);

Backend& simulated_backend();

}  // namespace reckon

/// The entry of the module that src/cuda/ makes.
extern "C" reckon::Backend* reckon_cuda_backend();
