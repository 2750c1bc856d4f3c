// What only a real GPU can show.
#include <cstdlib>

#include "device/harness.h"
#include "device/twins.h"

namespace reckon {
namespace {

constexpr Device kFirstGpu{Device::Kind::kGpu, 0};

class Cuda : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_DEVICES(Device::Kind::kGpu, 1) }
};

// A sum of one term goes through NCCL like any other.
TEST_F(Cuda, NcclStartsAndReduces) {
  const Tensor there = copies_on({kFirstGpu}, constant<float>({1, 2, 3}))[0];
  EXPECT_THAT(floats(copies_on({Device()}, make_op(kSumAcrossDevices, {there}))[0]), testing::ElementsAre(1, 2, 3));
}

// The host runs ahead, so an upload that reused memory too early would change an earlier step's input.
TEST_F(Cuda, UploadsThatOverlapSlowStepsArriveIntact) {
  constexpr int64_t kSize = 2048;
  constexpr int kSteps = 50;
  const Graph graph;
  const Graph::Scope building(graph);
  const Variable total(zeros({kSize, kSize})), mean(fill({kSize, kSize}, 1.0 / kSize));
  const Tensor x = placeholder(DType::kFloat32, {kSize, kSize});
  Tensor slow = x;
  for (int i = 0; i < 20; ++i) slow = matmul(slow, mean);
  const Tensor add = total.assign_add(slow + x), least = reduce_min(total), most = reduce_max(total);
  Session session(graph, {.device = kFirstGpu});
  session.initialize_variables();
  const EagerScope eager;
  for (int step = 1; step <= kSteps; ++step) session.run(add, {{x, fill({kSize, kSize}, static_cast<float>(step))}});
  EXPECT_NEAR(session.run(least).tensor().item<float>(), kSteps * (kSteps + 1), 0.5);
  EXPECT_NEAR(session.run(most).tensor().item<float>(), kSteps * (kSteps + 1), 0.5);
}

// Ends with 0 if 4 MB fit into a hundredth of the GPU's memory, and 4 GB do not.
[[noreturn]] void exceed_a_share(bool allow_growth) {
  const Graph graph;
  const Graph::Scope building(graph);
  const Tensor rows = placeholder(DType::kInt64, {});
  const Tensor largest = reduce_max(broadcast_to(Variable(ones({1000})), {rows, 1000}));
  Session session(graph, {.device = kFirstGpu, .config = {.gpu_options = {0.01, allow_growth}}});
  session.initialize_variables();
  const auto run = [&](int64_t count) { return session.run(largest, {{rows, count}}).tensor().item<float>(); };
  const bool is_refused = throws<ResourceExhausted>([&] { run(1'000'000); }, {"gpu:0", "memory_fraction"});
  std::_Exit(is_refused && run(1000) == 1 ? 0 : 1);
}

// The limit holds for a whole process, so each try has its own.
TEST_F(Cuda, AShareOfMemoryIsALimit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exceed_a_share(/*allow_growth=*/true), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(exceed_a_share(/*allow_growth=*/false), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace reckon
