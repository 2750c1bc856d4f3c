#include <cmath>

#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;

TEST(Sorting, NanIsTheLargestAndEqualOnesKeepTheirOrder) {
  const Tensor x = constant<float>({2, NAN, 1, 2});
  EXPECT_THAT(ints(argsort(x)), ElementsAre(2, 0, 3, 1));
  EXPECT_THAT(ints(argsort(x, {.descending = true})), ElementsAre(1, 0, 3, 2));
  EXPECT_EQ(sort(zeros({2, 0})).shape(), (Shape{2, 0}));
}

TEST(Numeric, MistakesAreNamed) {
  EXPECT_TRUE(throws([] { sort(1); }, {"axis"}));
  EXPECT_TRUE(throws([] { searchsorted(zeros({2, 3}), zeros({3, 1})); }, {"SearchSorted"}));
  EXPECT_TRUE(throws([] { bitwise_and(1.5, 1.5); }, {"needs integers"}));
  EXPECT_TRUE(throws([] { unsorted_segment_max(ones({1}), constant<int32_t>({2}), 2); }, {"2 is outside [0, 2)"}));
  EXPECT_TRUE(throws([] { matrix_inverse(ones({2, 2})); }, {"not invertible"}));
  EXPECT_TRUE(throws([] { matrix_determinant(ones({2, 3})); }, {"[2, 3]", "square"}));
  EXPECT_TRUE(throws([] { stateless_uniform({2}, 7); }, {"two integers"}));
}

TEST_F(GraphTest, StatelessDrawsFollowTheirSeedAlone) {
  const Tensor seed = placeholder(DType::kInt64, {2}), draws = stateless_uniform({3}, seed);
  const auto with_seed = [&](int64_t second) { return floats(run(draws, {{seed, constant<int64_t>({1, second})}})); };
  EXPECT_EQ(with_seed(2), with_seed(2));
  EXPECT_NE(with_seed(2), with_seed(3));
}

TEST_F(GraphTest, AnAssertionShowsTheEndsOfItsPieces) {
  const Tensor limit = placeholder(DType::kInt64, {}), x = range(constant<int64_t>({9}, {}));
  const Tensor check = assert_true(less(x, limit), {constant<std::string>({"x is "}, {}), x}, 2);
  EXPECT_NO_THROW(run(check, {{limit, constant<int64_t>({9}, {})}}));
  EXPECT_TRUE(throws([&] { run(check, {{limit, constant<int64_t>({8}, {})}}); }, {"x is [0 1 ... 7 8]"}));
}

TEST_F(GraphTest, PrintingStopsAfterTheFirstRuns) {
  const Tensor shown = print_tensors({constant<float>({1, 2.5, 3, 4}, {2, 2})}, {.first_n = 2});
  testing::internal::CaptureStderr();
  for (int i = 0; i < 3; ++i) run(shown);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "[[1 2.5]\n [3 4]][[1 2.5]\n [3 4]]");
}

}  // namespace
}  // namespace reckon
