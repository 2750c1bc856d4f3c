#include "base/thread_pool.h"

#include <atomic>
#include <thread>
#include <vector>

#include "base/messages.h"
#include "support/errors.h"

namespace reckon {
namespace {

class ThreadPoolTest : public testing::Test {
  void SetUp() override { set_num_threads(4); }
  void TearDown() override { set_num_threads(0); }
};

TEST_F(ThreadPoolTest, NestedLoopsOfSeveralCallersVisitEachIndexOnce) {
  std::vector<std::atomic<int>> visits(64);
  const auto caller = [&] {
    for (int round = 0; round < 200; ++round) {
      parallel_for(8, [&](int64_t i) { parallel_for(8, [&](int64_t j) { ++visits[i * 8 + j]; }); });
    }
  };
  std::thread other(caller);
  caller();
  other.join();
  for (const auto& count : visits) EXPECT_EQ(count, 400);
}

TEST_F(ThreadPoolTest, RethrowsTheErrorOfTheLowestIndex) {
  const auto body = [](int64_t i) {
    if (i >= 17) fail("index {}.", i);
  };
  EXPECT_TRUE(throws([&] { parallel_for(100, body); }, {"index 17."}));
}

TEST_F(ThreadPoolTest, AChoreRunsUntilWithdrawn) {
  struct Endless : Chore {
    std::atomic<int> slices = 0;
    bool work() noexcept override { return ++slices > 0; }
  } chore;
  chore.schedule();
  while (chore.slices < 100) std::this_thread::yield();
  chore.withdraw();
  const int slices = chore.slices;
  parallel_for(1000, [](int64_t) { std::this_thread::yield(); });
  EXPECT_EQ(chore.slices, slices);
}

TEST_F(ThreadPoolTest, RefusesANegativeCount) {
  EXPECT_TRUE(throws([] { set_num_threads(-2); }, {"-2", "one per core"}));
}

}  // namespace
}  // namespace reckon
