// A GPU's stand-in, whose memory is ATen's CPU tensors. It is as strict as a GPU: a CPU kernel finds no bytes in its
// values, and each ATen call of a device kernel passes a check that CUDA would make.
#include <ATen/core/dispatch/Dispatcher.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

#include <algorithm>
#include <stdexcept>

#include "device/backend.h"

namespace reckon {
namespace {

constexpr int kSimulatedDevices = 8;
constexpr c10::DispatchKey kWatching = c10::DispatchKey::TESTING_ONLY_GenericMode;

// A view of a Value does not own its memory, and that is how it differs from a tensor of the device.
bool is_host_view(const c10::IValue& argument) {
  if (argument.isList()) return std::ranges::any_of(argument.toListRef(), is_host_view);
  return argument.isTensor() && argument.toTensor().defined() && !argument.toTensor().storage().resizable();
}

// The stand-in calls itself "cpu:0", and ATen's default device is "cpu".
bool names_device(const c10::IValue& argument) {
  return argument.isTensor() || argument.isList() ? !argument.isIntList()
                                                  : argument.isDevice() && argument.toDevice().has_index();
}

void check_and_call(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const auto arguments = torch::jit::last(*stack, op.schema().arguments().size());
  if (std::ranges::any_of(arguments, is_host_view)) {
    throw std::logic_error("A device kernel gave host memory to " + op.schema().name());
  }
  if (std::ranges::none_of(arguments, names_device)) {
    throw std::logic_error("A device kernel made a tensor on the host, with " + op.schema().name());
  }
  const c10::impl::ExcludeDispatchKeyGuard unwatched(kWatching);
  op.callBoxed(stack);
}

class SimulatedBackend : public Backend {
 public:
  [[nodiscard]] int count() const override { return kSimulatedDevices; }
  [[nodiscard]] at::Device aten_device(int) const override { return {at::kCPU, 0}; }
  void limit_memory(int, const GPUOptions&) override {}  // It has no memory of its own.

  void run(FunctionRef<void()> kernel) override {
    const c10::impl::IncludeDispatchKeyGuard watched(kWatching);
    kernel();
  }

  at::Tensor upload(const at::Tensor& host, int) override {
    const c10::impl::ExcludeDispatchKeyGuard unwatched(kWatching);
    return host.clone();
  }

  void download(const at::Tensor& tensor, const at::Tensor& host) override {
    const c10::impl::ExcludeDispatchKeyGuard unwatched(kWatching);
    host.copy_(tensor);
  }

  std::vector<at::Tensor> broadcast(const at::Tensor& tensor, std::span<const int> indices) override {
    std::vector<at::Tensor> copies(indices.size());
    for (at::Tensor& copy : copies) copy = tensor.clone();
    return copies;
  }

  at::Tensor reduce(const std::vector<at::Tensor>& terms) override {
    at::Tensor sum = terms[0].clone();
    for (const at::Tensor& term : std::span(terms).subspan(1)) sum.add_(term);
    return sum;
  }

 private:
  c10::RegistrationHandleRAII watcher_ = c10::Dispatcher::singleton().registerFallback(
      kWatching, c10::KernelFunction::makeFromBoxedFunction<&check_and_call>(), "Reckon's simulated device");
};

}  // namespace

Backend& simulated_backend() {
  static Backend& backend = *new SimulatedBackend();  // Sessions may outlive the destructors of statics.
  return backend;
}

}  // namespace reckon
