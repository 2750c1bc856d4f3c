// Datasets with other threads at work: order, overlap, errors and stopping.
#include <atomic>
#include <chrono>
#include <thread>

#include "base/thread_pool.h"
#include "data/reading.h"
#include "support/allocations.h"
#include "support/errors.h"

namespace reckon {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

struct UsersOwnError {
  int64_t element;
};

Dataset with_calls(const Dataset& numbers, const std::function<void(int64_t)>& call, int64_t calls = kAutotune) {
  return numbers.host_map([call](const Tensor& n) { return call(n.item<int64_t>()), n; }, numbers.element_spec(),
                          {calls});
}

bool eventually(FunctionRef<bool()> condition) {
  const auto deadline = std::chrono::steady_clock::now() + 20s;
  while (!condition() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(100us);
  return condition();
}

class DatasetOnThreads : public testing::TestWithParam<int> {
  Threads threads_{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(, DatasetOnThreads, testing::Values(1, 2, 4));

TEST_P(DatasetOnThreads, AParallelMapGivesWhatAPlainOneDoes) {
  const auto noisy = [](const Tensor& n) { return n + cast(random_uniform({}) * 1e6, DType::kInt64); };
  const auto read = [&](int64_t calls) {
    return Reader(Dataset::range(1500).map(noisy, {calls}).repeat(2).prefetch(5).batch(100), {.seed = 3}).read();
  };
  EXPECT_EQ(read(kAutotune), read(1));
  EXPECT_EQ(read(3), read(1));
}

TEST_P(DatasetOnThreads, AnExceptionComesAsItselfAfterTheElementsBeforeIt) {
  const auto fail_from_37 = [](int64_t n) {
    if (n >= 37) throw UsersOwnError{n};
  };
  const auto generate = [=] { return [=, n = int64_t{0}]() mutable { return fail_from_37(n), Nest(Tensor(n++)); }; };
  const Dataset generated = Dataset::from_generator(generate, tensor_spec({}, DType::kInt64));
  const Dataset mapped = with_calls(Dataset::range(1000), fail_from_37);
  for (const Dataset& dataset : {mapped, mapped.prefetch(), with_calls(generated.prefetch(2), [](int64_t) {})}) {
    Reader reader(dataset);
    const Iterator eager = dataset.make_one_shot_iterator();
    EXPECT_EQ(reader.read(37), all_numbers(Dataset::range(37)));
    for (int n = 0; n < 37; ++n) EXPECT_THAT(ints(eager.get_next()), ElementsAre(n));
    const auto throws_37 = testing::Throws<UsersOwnError>(testing::Field(&UsersOwnError::element, 37));
    for (int again = 0; again < 2; ++again) {
      EXPECT_THAT([&] { reader.read(1); }, throws_37);
      EXPECT_THAT([&] { return eager.get_next(); }, throws_37);
    }
  }
}

TEST_P(DatasetOnThreads, AReaderCanStopWhileOthersLookForAnElementThatNeverComes) {
  const Dataset three = Dataset::range(int64_t{1} << 60).filter([](const Nest& n) { return less(n, 3); });
  for (const Dataset& dataset : {three, three.prefetch(2).prefetch(2), with_calls(three, [](int64_t) {}, 1)}) {
    EXPECT_THAT(Reader(dataset).read(3), ElementsAre(0, 1, 2));
    EXPECT_THAT(all_numbers(dataset.take(2).repeat(2)), ElementsAre(0, 1, 0, 1));
  }
}

TEST_P(DatasetOnThreads, AFunctionMayUseOpsThePoolAndOtherDatasets) {
  const auto busy = [](int64_t n) {
    std::atomic<int64_t> sum = 0;
    parallel_for(4, [&](int64_t i) { sum += i; });
    const Dataset inner = with_calls(Dataset::range(n), [](int64_t) { (void)square(ones({2})); }).prefetch(2);
    EXPECT_EQ(std::ssize(all_numbers(inner)) + std::ssize(Reader(inner).read()) + sum, 2 * n + 6);
  };
  const Graph graph;
  const Graph::Scope building(graph);  // Which the function must not notice.
  EXPECT_EQ(Reader(with_calls(Dataset::range(20), busy).prefetch()).read().size(), 20);
}

TEST(DatasetThreads, AParallelMapUsesBothOfTwoThreadsEvenAheadOfASession) {
  const Threads threads(2);
  std::atomic<int> running = 0, late_overlaps = 0;
  const Dataset slow = with_calls(Dataset::range(60), [&](int64_t n) {
    if (++running == 2 && n >= 30) ++late_overlaps;
    std::this_thread::sleep_for(2ms);
    --running;
  });
  Reader(slow).read();
  EXPECT_GT(late_overlaps.exchange(0), 0);
  all_numbers(slow.prefetch());
  EXPECT_GT(late_overlaps, 0);
}

TEST(DatasetThreads, AReaderDoesNotWaitForAShuffleBufferThatNobodyWants) {
  const Threads threads(2);
  std::atomic<int64_t> made = 0;
  const auto slow_in_second_epoch = [&](int64_t) {
    if (++made > 1000) std::this_thread::sleep_for(5ms);
  };
  {
    Reader reader(with_calls(Dataset::range(1000), slow_in_second_epoch, 1).shuffle(1000).repeat().batch(1000));
    reader.read(1);
    EXPECT_TRUE(eventually([&] { return made > 1000; }));
  }
  EXPECT_LT(made, 1900);
}

TEST(DatasetThreads, PrefetchWorksWhileAnEagerLoopDoesAndNoFurtherThanItsBuffer) {
  const Threads threads(2);
  std::atomic<int64_t> made = 0;
  const NestIterator reading = with_calls(Dataset::range(100), [&](int64_t) { ++made; }, 1).prefetch(8).begin();
  EXPECT_TRUE(eventually([&] { return made == 9; }));
  std::this_thread::sleep_for(5ms);
  EXPECT_EQ(made, 9);
}

TEST(DatasetThreads, ASteadyPipelineAllocatesNothing) {
  const Threads threads(1);
  const auto parse = [](const Nest& line) { return decode_csv(line, {0, "", 0.0}); };
  const Dataset batches = Dataset::from_tensor_slices(constant<std::string>({"1,a,2.5", "", "3,b,"}))
                              .repeat()
                              .filter([](const Nest& line) { return not_equal(line, ""); })
                              .map(parse, {kAutotune})
                              .prefetch(2)
                              .padded_batch(4);
  const std::unique_ptr<Cursor> cursor = batches.stage()->open();
  cursor->rewind({});
  Record record;
  for (int i = 0; i < 20; ++i) cursor->next(record);
  const int64_t before = allocations_so_far();
  for (int i = 0; i < 100; ++i) cursor->next(record);
  EXPECT_EQ(allocations_so_far(), before);
}

}  // namespace
}  // namespace reckon
