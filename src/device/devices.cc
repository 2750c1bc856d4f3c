#include "reckon/device/devices.h"

#include <cstdlib>
#include <map>
#include <mutex>

#include "base/messages.h"
#include "base/modules.h"
#include "device/array.h"
#include "device/choice.h"

namespace reckon {
namespace {

constexpr OptionalModule kCudaModule{
    .name = "cuda", .remedy = "Build it with ./run build-cuda, or run on the CPU.", .is_global = true};

Backend& cuda_backend() {
  static Backend& backend =
      *kCudaModule.entry<decltype(reckon_cuda_backend)>("reckon_cuda_backend", "A GPU was asked for")();
  return backend;
}

int count_of(Device::Kind kind) { return kind == Device::Kind::kGpu ? gpu_count() : simulated_backend().count(); }

bool is_there(const Device& device) {
  return device.index >= 0 && (device.is_cpu() || device.index < count_of(device.kind));
}

std::string why_missing(const Device& device) {
  if (device.is_cpu()) return "indices start at 0.";
  if (const int count = count_of(device.kind); count > 0) {
    return fmt::format("the last one here is {}.", Device{device.kind, count - 1});
  }
  if (!kCudaModule.is_built()) return fmt::format("this build of Reckon has no CUDA. {}", kCudaModule.remedy);
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
    return fmt::format("CUDA finds no GPU. CUDA_VISIBLE_DEVICES is {}: unset it, or run on the CPU.", quote(visible));
  }
  return "CUDA finds no GPU on this machine. See whether nvidia-smi shows one, or run on the CPU.";
}

Device device_of_environment() {
  const char* name = std::getenv("RECKON_DEVICE");
  if (name == nullptr || *name == '\0') return {};
  try {
    return Device::parse(name);
  } catch (const InvalidArgument& error) {
    fail("RECKON_DEVICE: {}", error.what());
  }
}

void limit_memory_once(const Device& device, const GPUOptions& options) {
  const double share = options.per_process_gpu_memory_fraction;
  if (share == 0) return;
  static std::mutex mutex;
  static std::map<Device, double> shares;
  const std::lock_guard lock(mutex);
  if (!shares.contains(device)) {
    translating_errors(device, "Claiming memory", [&] { backend_of(device).limit_memory(device.index, options); });
    shares[device] = share;
  }
  if (shares[device] != share) {
    fail<FailedPrecondition>(
        "per_process_gpu_memory_fraction is {}, and this process has set it to {} for {}. Use one.", share,
        shares[device], device);
  }
}

}  // namespace

int gpu_count() { return kCudaModule.is_built() ? cuda_backend().count() : 0; }

void require_device(const Device& device) {
  if (!is_there(device)) fail<FailedPrecondition>("The device {} was asked for, and {}", device, why_missing(device));
}

Backend& backend_of(const Device& device) {
  return device.kind == Device::Kind::kGpu ? cuda_backend() : simulated_backend();
}

DeviceChoice::DeviceChoice(const std::optional<Device>& usual, const SessionConfig& config)
    : usual_(usual ? *usual : device_of_environment()), config_(config) {
  if (const double share = config.gpu_options.per_process_gpu_memory_fraction; !(share >= 0 && share <= 1)) {
    fail("per_process_gpu_memory_fraction is {}; it must be from 0 to 1.", share);
  }
  require_device(usual_);
}

Device DeviceChoice::of(const std::optional<Device>& asked) const {
  const Device device = asked.value_or(usual_);
  if (device.is_cpu() || (config_.allow_soft_placement && !is_there(device))) return {};
  require_device(device);
  limit_memory_once(device, config_.gpu_options);
  return device;
}

}  // namespace reckon
