// The command, with run.devices.
#include "cli/workspace.h"
#include "device/harness.h"

namespace reckon {
namespace {

class JobOnDevice : public Workspace, public testing::WithParamInterface<Device::Kind> {
 protected:
  void SetUp() override { REQUIRE_DEVICES(GetParam(), 1) }
};

INSTANTIATE_TEST_SUITE_P(Devices, JobOnDevice, kKindsOfDevice, name_of_kind);

TEST_P(JobOnDevice, ScoresAsOnTheCpu) {
  const std::string device = format_as(Device{GetParam()});
  const std::string train = "reckon train job.yaml --json --set run.tf_random_seed=1 --set train.max_steps=20 ";
  const double loss = ok(train + "--model-dir cpu")["loss"];
  const Outcome there = ok(train + "--model-dir device --set 'run.devices=[" + device +
                           "]' --set 'run.session_config={log_device_placement: true, gpu_options: "
                           "{per_process_gpu_memory_fraction: 0.25, allow_growth: true}}'");
  EXPECT_NEAR(there["loss"], loss, 1e-3);
  EXPECT_THAT(there.err, testing::HasSubstr("(ApplySparse): " + device));
  EXPECT_NEAR(ok("reckon evaluate device --json --data test.csv")["loss"], loss, 1e-3);

  const Outcome unchanged = ok("RECKON_DEVICE=" + device + " " + train +
                               "--model-dir other --set run.session_config.log_device_placement=true");
  EXPECT_THAT(unchanged.err, testing::HasSubstr("(ApplySparse): " + device));
}

TEST_F(Workspace, ADeviceThatIsNotThereIsAnErrorBeforeAnythingIsWritten) {
  const std::string train = "reckon train job.yaml --model-dir model ";
  EXPECT_TRUE(refuses(train + "--set 'run.devices=[gpu:99]'", {"run.devices", "gpu:99 was asked for"}));
  EXPECT_TRUE(refuses(train + "--set run.session_config.gpu_options.per_process_gpu_memory_fraction=2",
                      {"per_process_gpu_memory_fraction", "from 0 to 1"}));
  EXPECT_THAT(list(), testing::Not(testing::Contains("model")));
  EXPECT_TRUE(refuses("RECKON_DEVICE=gpu:99 " + train, {"gpu:99 was asked for"}));
}

}  // namespace
}  // namespace reckon
