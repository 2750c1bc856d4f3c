#include "job/devices.h"

#include <tuple>

#include "ops/batch_share.h"
#include "reckon/estimator/mirrored_strategy.h"

namespace reckon::job {
namespace {

constexpr int64_t kMostDevices = 256;

// A count needs a look at the machine, which names do not.
Names device_names(const Setting& devices) {
  if (!devices.is_spelled_as_integer()) return devices.texts();
  const char* kind = gpu_count() > 0 ? "gpu" : "cpu";
  Names names;
  while (std::ssize(names) < devices.integer()) names.push_back(fmt::format("{}:{}", kind, names.size()));
  return names;
}

}  // namespace

void check_device_names(const Setting& devices) {
  if (devices.is_spelled_as_integer()) {
    std::ignore = devices.integer(1, kMostDevices);
    return;
  }
  if (devices.is_list() && devices.items().empty()) devices.refuse("is empty. List some, such as [gpu:0, gpu:1].");
  for (const Setting& name : devices.items()) name.blame([&] { return Device::parse(name.text()); });
}

void train_on_devices(Job& job) {
  const Setting devices = job["run"]["devices"];
  if (!devices) return;
  const MirroredStrategy strategy = devices.blame([&] { return MirroredStrategy(device_names(devices)); });
  job["train"]["batch_size"].blame([&] { expect_even_shares(job.train.batch_size, strategy.devices().size()); });
  job.config.device = strategy.devices().front();
  if (strategy.num_replicas_in_sync() > 1) job.config.train_distribute = strategy;
}

void infer_on_device(Job& job, bool is_asked_for) {
  const Setting devices = job["run"]["devices"];
  if (!devices) return;
  const Device first = Device::parse(device_names(devices).front());
  if (!is_asked_for && first.kind == Device::Kind::kGpu && first.index >= gpu_count()) {
    return notice("The model was trained on {}, which is not here. It runs on the CPU.", first);
  }
  devices.blame([&] { require_device(first); });
  job.config.device = first;
}

}  // namespace reckon::job
