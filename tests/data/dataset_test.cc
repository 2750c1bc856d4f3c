#include <sys/resource.h>

#include <algorithm>
#include <numeric>

#include "base/machine.h"
#include "data/reading.h"
#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<int64_t> up_to(int64_t count) {
  std::vector<int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Dataset range(int64_t count) { return Dataset::from_tensor_slices(constant(up_to(count))); }

TEST(Dataset, CountingStages) {
  EXPECT_THAT(all_numbers(range(5).skip(1).take(2).repeat(2)), ElementsAre(1, 2, 1, 2));
  EXPECT_THAT(all_numbers(range(5).batch(2, {.drop_remainder = true})), ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(range(5).batch(int64_t{1} << 50).begin()->tensor().shape(), (Shape{5}));
  EXPECT_EQ(range(12).batch(2).batch(3).begin()->tensor().shape(), (Shape{3, 2}));
  EXPECT_THAT(all_numbers(range(0).repeat()), ElementsAre());
}

TEST(Dataset, MapAndFilterRunTracedOps) {
  int calls = 0;
  const Dataset squares = range(6).filter([](const Nest& x) { return greater(x, 2); }).map([&](const Nest& x) {
    return ++calls, Nest(square(x));
  });
  EXPECT_THAT(all_numbers(squares), ElementsAre(9, 16, 25));
  EXPECT_EQ(calls, 1);
}

TEST_F(GraphTest, AMapFunctionMayCaptureConstantsButNotVariables) {
  const Tensor offset = cast(ones({}) * 10, DType::kInt64);
  EXPECT_THAT(all_numbers(range(2).map([&](const Nest& x) { return Nest(x + offset); })), ElementsAre(10, 11));
  const Variable step = global_step();
  EXPECT_TRUE(throws([&] { (void)range(2).map([&](const Nest& x) { return Nest(x + step); }); },
                     {"global_step", "model function"}));
}

TEST(Dataset, RaggedRowsSurviveShuffleAndBatch) {
  const RaggedTensor words{constant<std::string>({"a", "b", "c"}), constant<int64_t>({0, 2, 2, 3})};
  const RaggedTensor batch = Dataset::from_tensor_slices(words).shuffle(1).repeat().batch(4).begin()->ragged();
  EXPECT_THAT(strings(batch.values), ElementsAre("a", "b", "c", "a", "b"));
  EXPECT_THAT(ints(batch.row_splits), ElementsAre(0, 2, 2, 3, 5));
}

TEST(Dataset, ShuffleGivesEachRowOncePerEpochInANewOrder) {
  for (const int64_t buffer : {7, 100, 5000}) {
    const std::vector<int64_t> two = all_numbers(range(100).shuffle(buffer, {.seed = 1}).repeat(2));
    const std::vector<int64_t> first(two.begin(), two.begin() + 100), second(two.begin() + 100, two.end());
    EXPECT_TRUE(std::ranges::is_permutation(first, up_to(100)) && std::ranges::is_permutation(second, first));
    EXPECT_NE(first, up_to(100));
    EXPECT_NE(first, second);
    const Dataset fixed = range(100).shuffle(buffer, {.seed = 1, .reshuffle_each_iteration = false});
    EXPECT_EQ(all_numbers(fixed.repeat(2).skip(100)), all_numbers(fixed));
  }
}

TEST(Dataset, AFullShuffleIsUniform) {
  std::map<std::vector<int64_t>, int> counts;
  for (const Nest& order : range(3).shuffle(3, {.seed = 5}).batch(3).repeat(6000)) ++counts[ints(order)];
  ASSERT_EQ(counts.size(), 6);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 1000, 120);
}

TEST(Dataset, ResumesFromAnyPositionAsIfNeverStopped) {
  const Scratch scratch;
  for (const int file : {0, 1}) {
    std::string text = "n\n";
    for (int row = 0; row < 45; ++row) text += std::to_string(file * 100 + row) + "\n";
    scratch.write("part" + std::to_string(file) + ".csv", text);
  }
  const Dataset table = csv_dataset(scratch.path("part*.csv"));
  const Dataset odd = range(90).filter([](const Nest& x) { return not_equal(x, 3); }).skip(2);
  for (const Dataset& dataset :
       {table.shuffle(4).repeat(2).batch(7), table.shuffle(500).repeat(3).batch(9),
        table.repeat(2).shuffle(20).batch(6), odd.shuffle(5).batch(3).shuffle(4).repeat(2).take(50)}) {
    EXPECT_LT(expect_exact_resumes(dataset), 32);
  }
}

TEST(Dataset, AChangedInputRestartsItsEpochButKeepsTheCount) {
  Reader before(range(4).repeat(3));
  before.read(6);
  const CapturedLog log;
  Reader after(range(2).repeat(3));
  const Position position = before.stream().position();
  EXPECT_FALSE(after.stream().resume(position, Resume::kIfSame));
  EXPECT_FALSE(Reader(range(4).repeat(1)).stream().resume(position, Resume::kIfSame));
  EXPECT_FALSE(Reader(Dataset::from_tensor_slices(ones({4}, DType::kInt64)).repeat(3))
                   .stream()
                   .resume(position, Resume::kIfSame));
  ASSERT_TRUE(after.stream().resume(position, Resume::kKeepingEpochs));
  EXPECT_THAT(after.read(), ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(log.text(), HasSubstr("epoch 2 starts again"));
  EXPECT_FALSE(Reader(range(4).shuffle(2)).stream().resume(position, Resume::kKeepingEpochs));
}

TEST(Dataset, ResumesFromAPositionWithTheOlderSkipAndFixedOrder) {
  constexpr uint64_t kSeed = 7;  // The order used to follow from the pass's seed.
  Reader before(range(20).shuffle(8, {kSeed, false}).repeat(2).skip(2));
  before.stream().reseed(kSeed);
  before.read(5);
  Position position = before.stream().position();
  position.erase(position.begin() + 2);
  position[1] = kRangeTag;
  Reader after(range(20).shuffle(8, {.reshuffle_each_iteration = false}).repeat(2).skip(2));
  ASSERT_TRUE(after.stream().resume(position, Resume::kIfSame));
  EXPECT_EQ(after.read(), before.read());
}

TEST(DatasetDeathTest, ABatchOrAShuffleThatOutgrowsMemoryIsAnErrorAndNotAKill) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto read_with_little_memory = [](const Dataset& dataset) {
    // What the process uses already is the gap between a limit and what is left under it.
    const auto room = static_cast<rlim_t>(usable_memory());
    rlimit limit{room, room};
    setrlimit(RLIMIT_DATA, &limit);
    limit.rlim_cur = room - usable_memory() + (200 << 20);
    setrlimit(RLIMIT_DATA, &limit);
    try {
      (void)dataset.begin();
    } catch (const ResourceExhausted& error) {
      std::fputs(error.what(), stderr);
      std::_Exit(1);
    }
  };
  const Dataset endless = Dataset::from_tensor_slices(zeros({1, 1000})).repeat();
  EXPECT_EXIT(read_with_little_memory(endless.batch(1'000'000'000)), testing::ExitedWithCode(1), "Lower batch_size");
  EXPECT_EXIT(read_with_little_memory(endless.shuffle(1'000'000'000)), testing::ExitedWithCode(1), "shuffle buffer");
}

TEST(Dataset, MistakesAreNamed) {
  EXPECT_TRUE(throws([] { (void)range(3).batch(0); }, {"batch_size is 0"}));
  EXPECT_TRUE(throws([] { (void)range(3).shuffle(0); }, {"buffer_size is 0"}));
  EXPECT_TRUE(throws([] { Dataset::from_tensor_slices(Nest::tuple({zeros({2}), zeros({3})})); }, {"2 and 3"}));
  EXPECT_TRUE(throws([] { all_numbers(range(3).batch(2).batch(2)); }, {"[2] and [1]"}));
  EXPECT_TRUE(
      throws([] { (void)range(3).filter([](const Nest& x) { return x.tensor(); }); }, {"bool scalar", "int64"}));
}

class CsvTest : public testing::Test {
 protected:
  Nest read(std::string_view text, const CsvOptions& options = {}) {
    return *csv_dataset(scratch.write("t.csv", text), options).batch(100).begin();
  }

  Scratch scratch;
  CapturedLog log;
};

TEST_F(CsvTest, InfersTypesAndFillsMissingValues) {
  const Nest batch = read("count,size,name\n1, 2.5 , a b\nNA,?,null\n");
  EXPECT_EQ(batch.at("count").tensor().dtype(), DType::kInt64);
  EXPECT_THAT(ints(batch.at("count")), ElementsAre(1, 0));
  EXPECT_THAT(floats(batch.at("size")), ElementsAre(2.5, 0));
  EXPECT_THAT(strings(batch.at("name")), ElementsAre("a b", ""));
}

TEST_F(CsvTest, OneFieldCanBeReadInSeveralWays) {
  const Nest batch = read("x,other\n7,z\n?,z\nseven,z\n",
                          {.fields = {{.name = "id", .dtype = DType::kInt64, .source = "x", .default_value = -1},
                                      {.name = "x", .default_value = 0.5},
                                      {.name = "raw", .dtype = DType::kString, .source = "x", .verbatim = true}},
                           .replace = {{"x", {{"seven", "7"}}}}});
  EXPECT_THAT(ints(batch.at("id")), ElementsAre(7, -1, 7));
  EXPECT_THAT(floats(batch.at("x")), ElementsAre(7, 0.5, 7));
  EXPECT_THAT(strings(batch.at("raw")), ElementsAre("7", "?", "seven"));
}

TEST_F(CsvTest, ListsBecomeRaggedOrFixed) {
  const CsvOptions options{.fields = {{.name = "tags", .dtype = DType::kString, .separator = '|'},
                                      {.name = "worth", .separator = '|', .parallel_to = "tags"},
                                      {.name = "xy", .separator = ' ', .size = 2}}};
  const Nest batch = read("tags,worth,xy\na | ? | b,1|2|3,4  5\n,9,\n", options);
  EXPECT_THAT(strings(batch.at("tags").ragged().values), ElementsAre("a", "b"));
  EXPECT_THAT(floats(batch.at("worth").ragged().values), ElementsAre(1, 3));
  EXPECT_THAT(ints(batch.at("worth").ragged().row_splits), ElementsAre(0, 2, 2));
  EXPECT_THAT(floats(batch.at("xy")), ElementsAre(4, 5, 0, 0));
  EXPECT_TRUE(throws([&] { read("tags,worth,xy\na|b,1,4 5\n", options); }, {"t.csv:2", "worth", "needs 2"}));
  EXPECT_TRUE(throws([&] { read("tags,worth,xy\na,1,4 5 6\n", options); }, {"t.csv:2", "3 items"}));
}

TEST_F(CsvTest, RowsWithoutALabelAreLeftOutAndCountedOnce) {
  const Dataset rows = csv_dataset(scratch.write("t.csv", "x,y\n1,0\n2,\n3,NA\n4,1\n"), {.label = "y"});
  EXPECT_THAT(ints(rows.repeat(2).batch(9).begin()->at(0).at("x")), ElementsAre(1, 4, 1, 4));
  EXPECT_EQ(log.text(), scratch.path("t.csv") + ": left out 2 rows without a label.\n");
}

TEST_F(CsvTest, ABadValueIsReportedWithItsLineAndField) {
  const CsvOptions number{.fields = {{.name = "x"}}};
  EXPECT_TRUE(throws([&] { read("x,y\n1,a\n\n12abc,b\n", number); }, {"t.csv:4", "\"x\"", "\"12abc\"", "na_values"}));
  EXPECT_TRUE(throws([&] { read("x,y\n1e99,a\n", number); }, {"t.csv:2", "not finite"}));
  EXPECT_TRUE(
      throws([&] { read("x,y\n1.5,a\n", {.fields = {{.name = "x", .dtype = DType::kInt64}}}); }, {"whole number"}));
  EXPECT_TRUE(
      throws([&] { read("x,y\n1,a\n", {.fields = {{.name = "x"}, {.name = "yy"}}}); }, {"t.csv", "\"yy\"", "\"y\""}));
  const auto never = [](std::string_view) { return std::optional<std::string>("is wrong."); };
  EXPECT_TRUE(
      throws([&] { read("x,y\n1,a\n", {.fields = {{.name = "x", .check = never}}}); }, {"t.csv:2", "\"1\" is wrong."}));
}

TEST_F(CsvTest, MaxBadRowsSkipsThatManyAndNoMore) {
  constexpr std::string_view kText = "x,y\n1,a\noops,b\n3\n4,d\n";
  EXPECT_THAT(floats(read(kText, {.fields = {{.name = "x"}}, .max_bad_rows = 2}).at("x")), ElementsAre(1, 4));
  EXPECT_THAT(log.text(), HasSubstr("t.csv:4"));
  EXPECT_TRUE(
      throws([&] { read(kText, {.fields = {{.name = "x"}}, .max_bad_rows = 1}); }, {"t.csv:4", "max_bad_rows, 1"}));
  EXPECT_TRUE(
      throws([&] { read("x,y\n1,a\n2,\"open\n", {.fields = {{.name = "x"}}, .max_bad_rows = int64_t{1} << 60}); },
             {"t.csv:3"}));
}

TEST_F(CsvTest, EmptyAndMissingFilesAreErrors) {
  EXPECT_TRUE(throws([&] { read("", {.fields = {{.name = "x"}}}); }, {"t.csv", "empty"}));
  EXPECT_TRUE(throws([&] { read("x,y\n"); }, {"t.csv", "empty"}));
  EXPECT_TRUE(throws([&] { read("x,y\n1,\n", {.label = "y"}); }, {"no rows with a label"}));
  EXPECT_TRUE(throws<NotFound>([&] { csv_dataset(scratch.path("none.csv")); }, {"none.csv"}));
}

}  // namespace
}  // namespace reckon
