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

SessionConfig read_session_config(const Setting& section) {
  section.allow_keys(
      {"gpu_options", "log_device_placement"},
      {"allow_soft_placement", "device_count", "inter_op_parallelism_threads", "intra_op_parallelism_threads"});
  const Setting options = section["gpu_options"], fraction = options["per_process_gpu_memory_fraction"];
  options.allow_keys({"per_process_gpu_memory_fraction", "allow_growth"}, {"visible_device_list"});
  const double share = fraction.number_or(0);
  if (!(share >= 0 && share <= 1)) fraction.refuse("must be from 0 to 1, not {}.", share);
  return {.log_device_placement = section["log_device_placement"].boolean_or(false),
          .gpu_options = {share, options["allow_growth"].boolean_or(false)}};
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
