// The simulated device refuses what would crash on a GPU. The other tests of this folder rely on that.
#include <ATen/ops/ones.h>

#include "device/array.h"
#include "support/errors.h"

namespace reckon {
namespace {

TEST(SimulatedDevice, RefusesToMixMemories) {
  constexpr Device kFirst{Device::Kind::kSimulated, 0}, kSecond{Device::Kind::kSimulated, 1};
  const Value host = Value::of<float>({1, 2}), there = copy_to(kFirst, host);
  const at::Tensor tensor = tensor_on(kFirst, there), view = as_aten(host);
  Backend& backend = backend_of(kFirst);
  backend.run([&] { tensor.add_(tensor); });
  EXPECT_EQ(copy_to(Device(), there), Value::of<float>({2, 4}));

  EXPECT_EQ(there.bytes().data(), nullptr);
  EXPECT_TRUE(throws<std::logic_error>([&] { backend.run([&] { tensor.add_(view); }); }, {"host memory", "add_"}));
  EXPECT_TRUE(throws<std::logic_error>([&] { backend.run([&] { at::ones({2}); }); }, {"on the host", "ones"}));
  EXPECT_TRUE(throws<std::logic_error>([&] { tensor_on(kSecond, there); }, {"sim:1", "sim:0"}));
  EXPECT_TRUE(throws<std::logic_error>([&] { tensor_on(kFirst, host); }, {"sim:0", "cpu:0"}));
}

}  // namespace
}  // namespace reckon
