#include "reckon/estimator/mirrored_strategy.h"

#include <algorithm>

#include "estimator/replica.h"
#include "estimator/strategy.h"
#include "reckon/device/devices.h"

namespace reckon {
namespace {

class Mirrored : public Strategy {
 public:
  explicit Mirrored(std::vector<Device> devices) : devices_(std::move(devices)) {}

  [[nodiscard]] const std::vector<Device>& devices() const override { return devices_; }
  [[nodiscard]] EstimatorSpec replicate(const Nest& batch,
                                        FunctionRef<EstimatorSpec(const Nest&)> build) const override {
    return build_replica(batch, build, devices_);
  }

 private:
  std::vector<Device> devices_;
};

std::vector<Device> find_devices(const std::vector<std::string>& names) {
  std::vector<Device> devices;
  for (const std::string& name : names) {
    const Device device = Device::parse(name);
    if (std::ranges::count(devices, device) > 0) fail("The device {} is listed twice. List each once.", device);
    require_device(device);
    devices.push_back(device);
  }
  for (int index = 0; names.empty() && index < gpu_count(); ++index) devices.push_back({Device::Kind::kGpu, index});
  if (devices.empty()) devices.emplace_back();
  return devices;
}

}  // namespace

MirroredStrategy::MirroredStrategy(const std::vector<std::string>& devices)
    : strategy_(std::make_shared<Mirrored>(find_devices(devices))) {}

const std::vector<Device>& MirroredStrategy::devices() const { return strategy_->devices(); }

ModelFn replicate_model_fn(ModelFn model_fn, const ReplicateOptions& options) {
  if (!model_fn) fail("replicate_model_fn needs a model function.");
  return [model_fn = std::move(model_fn), devices = find_devices(options.devices)](
             const Nest& features, const Nest& labels, Mode mode, const HParams& params, const RunConfig& config) {
    const auto build = [&](const Nest& share) { return model_fn(share.at(0), share.at(1), mode, params, config); };
    const Nest batch = Nest::tuple({features, labels});
    if (mode != Mode::kPredict) return build_replica(batch, build, devices);
    const DeviceScope on_first(devices[0]);
    return build(batch);
  };
}

}  // namespace reckon
