#include <algorithm>
#include <set>

#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;

TEST(Random, ASeedRepeatsEagerCode) {
  const auto draws = [](uint64_t seed) {
    set_random_seed(seed);
    const Tensor first = random_normal({2});
    return floats(concat({first, random_normal({2})}, 0));
  };
  const std::vector<float> once = draws(7);
  EXPECT_EQ(draws(7), once);
  EXPECT_NE(draws(8), once);
  EXPECT_NE(once[0], once[2]);
}

TEST(Random, AGraphsSeedTakesThePlaceOfTheSessions) {
  const auto draws = [](uint64_t seed) {
    const Graph graph;
    const Graph::Scope building(graph);
    set_random_seed(seed);
    return floats(Session(graph).run(random_uniform({4})));
  };
  EXPECT_EQ(draws(7), draws(7));
  EXPECT_NE(draws(7), draws(8));
}

TEST_F(GraphTest, ShufflesAndCropsReachEveryOutcome) {
  const Tensor order = random_shuffle(range(3)), block = random_crop(reshape(range(9), {3, 3}), {2, 2});
  std::set<std::vector<int64_t>> orders, blocks;
  for (int i = 0; i < 100; ++i) {
    orders.insert(ints(run(order)));
    blocks.insert(ints(run(block)));
  }
  EXPECT_EQ(orders.size(), 6);
  EXPECT_THAT(blocks, ElementsAre(ElementsAre(0, 1, 3, 4), ElementsAre(1, 2, 4, 5), ElementsAre(3, 4, 6, 7),
                                  ElementsAre(4, 5, 7, 8)));
}

TEST_F(GraphTest, DropoutTakesAFedRate) {
  const Tensor rate = placeholder_with_default(0.5, {}), y = dropout(ones({100}), rate);
  const std::vector<float> dropped = floats(run(y));
  EXPECT_THAT(std::set(dropped.begin(), dropped.end()), ElementsAre(0, 2));
  EXPECT_THAT(floats(run(y, {{rate, 0.0}})), testing::Each(1));
}

}  // namespace
}  // namespace reckon
