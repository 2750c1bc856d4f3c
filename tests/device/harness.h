// Each of these tests runs twice: on the simulated device, and on a GPU if there is one.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {

/// Skips the test, with the reason, if the first `count` devices of this kind are not there.
#define REQUIRE_DEVICES(kind, count)        \
  try {                                     \
    require_device({kind, (count) - 1});    \
  } catch (const FailedPrecondition& why) { \
    GTEST_SKIP() << why.what();             \
  }

inline const auto kKindsOfDevice = testing::Values(Device::Kind::kSimulated, Device::Kind::kGpu);
inline std::string name_of_kind(const testing::TestParamInfo<Device::Kind>& test) {
  return test.param == Device::Kind::kGpu ? "gpu" : "simulated";
}

class OnDevice : public testing::TestWithParam<Device::Kind> {
 protected:
  void SetUp() override { REQUIRE_DEVICES(GetParam(), 1) }

  [[nodiscard]] static Device device(int index = 0) { return {GetParam(), index}; }
  [[nodiscard]] static SessionOptions options_for(const Device& device) {
    return {.seed = 1, .device = device, .config = {.log_device_placement = true}};
  }
  /// For an Estimator with a new folder.
  [[nodiscard]] EstimatorOptions estimating_on(const Device& device);

  /// Runs what `build` makes `steps` times, on the CPU and on the device, and compares the last results and the
  /// variables.
  [[nodiscard]] testing::AssertionResult agrees_with_cpu(const std::function<Nest()>& build, int steps = 1) const;

  /// The ops that have been placed on the device, or on the CPU, by sessions that were not all on the CPU.
  [[nodiscard]] std::set<std::string> ops_on(const Device& device) const;

 private:
  CapturedLog log_;
  Scratch scratch_;
  int folders_ = 0;
};

/// Equal dtypes, shapes and elements; for floats within `tolerance`, relative to 1 and to their size.
testing::AssertionResult alike(const Tensor& actual, const Tensor& expected, double tolerance = 1e-4);
/// The same for all variables of two estimators.
testing::AssertionResult alike(const Estimator& actual, const Estimator& expected, double tolerance = 1e-4);

/// A tensor of seeded numbers that is on the device, and whose first size is known only when it runs.
Tensor resident(const Shape& shape, uint64_t seed = 1, DType dtype = DType::kFloat32, double low = -2);

}  // namespace reckon
