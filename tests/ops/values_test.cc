#include <cmath>
#include <numeric>

#include "ops/sparse.h"
#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;

TEST(Ops, TheTunedLoopsOfFloat32AgreeWithTheGeneralOnes) {
  const std::vector<Shape> shapes{{}, {1}, {3}, {1, 3}, {4, 1}, {4, 3}, {2, 4, 3}, {1, 1, 1}};
  const auto wide = [](const Tensor& x) { return cast(x, DType::kFloat64); };
  for (const Shape& a : shapes) {
    const Tensor x = seeded(a, 1, DType::kFloat32, 0.1, 2);
    for (const auto op : {negative, square, rsqrt, log1p, relu, sigmoid}) {
      EXPECT_THAT(floats(op(x)), near(floats(op(wide(x)))));
    }
    for (const Shape& b : shapes) {
      const Tensor y = seeded(b, 2, DType::kFloat32, 0.5, 2);
      for (const auto op : {add, subtract, multiply, divide, divide_no_nan, maximum}) {
        ASSERT_EQ(op(x, y).shape(), op(wide(x), wide(y)).shape());
        EXPECT_THAT(floats(op(x, y)), near(floats(op(wide(x), wide(y))))) << format_as(a) << format_as(b);
      }
    }
  }
  const Tensor cube = seeded({2, 4, 3}, 3);
  for (const std::vector<int64_t>& axis : std::vector<std::vector<int64_t>>{{}, {0}, {0, 1}, {1}, {-1}, {0, 2}}) {
    EXPECT_THAT(floats(reduce_sum(cube, {axis})), near(floats(reduce_sum(wide(cube), {axis}))));
  }
}

TEST(Ops, Reductions) {
  const Tensor x = constant<float>({1, 5, 3, 4, 2, 6}, {2, 3});
  EXPECT_THAT(floats(reduce_sum(x, {.axis = {1}})), ElementsAre(9, 12));
  EXPECT_EQ(reduce_mean(x, {.axis = {0}, .keepdims = true}).shape(), (Shape{1, 3}));
  EXPECT_EQ(reduce_mean(x).item<float>(), 3.5);
  EXPECT_THAT(ints(argmax(x, -1)), ElementsAre(1, 2));
  EXPECT_EQ(argmax(constant<float>({0, 0}), 0).item<int64_t>(), 0);
  EXPECT_THAT(floats(reduce_sum(zeros({0, 2}), {.axis = {0}})), ElementsAre(0, 0));
  EXPECT_EQ(zero_fraction({constant<float>({0, 1, 2}), Tensor(0.0)}).item<float>(), 0.5);
}

TEST(Ops, MovingElements) {
  const Tensor words = constant<std::string>({"a", "bb", "c", "dd"}, {2, 2});
  EXPECT_THAT(strings(concat({words, slice(words, 1, 0, 1)}, -1)), ElementsAre("a", "bb", "a", "c", "dd", "c"));
  EXPECT_THAT(strings(gather(words, constant<int32_t>({1, 1}))), ElementsAre("c", "dd", "c", "dd"));
  EXPECT_THAT(strings(broadcast_like(constant<std::string>({"x", "y"}), words)), ElementsAre("x", "y", "x", "y"));
  EXPECT_THAT(equal(words, "c").to_vector<bool>(), ElementsAre(false, false, true, false));
  EXPECT_EQ(reshape(words, {-1, 1}).shape(), (Shape{4, 1}));
  EXPECT_EQ(expand_dims(words, -1).shape(), (Shape{2, 2, 1}));
  const RaggedTensor pieces = string_split(constant<std::string>({"a|b||c", ""}), "|");
  EXPECT_THAT(strings(pieces.values), ElementsAre("a", "b", "c"));
  EXPECT_THAT(ints(pieces.row_splits), ElementsAre(0, 3, 3));
}

TEST(Ops, UniqueKeepsTheOrderOfFirstAppearance) {
  const UniqueIds found = unique(constant<int64_t>({9, 4, 9, 0, 4}));
  EXPECT_THAT(ints(found.ids), ElementsAre(9, 4, 0));
  EXPECT_THAT(ints(found.positions), ElementsAre(0, 1, 0, 2, 1));
  EXPECT_EQ(found.count.item<int64_t>(), 3);
}

TEST(Ops, CrossEntropiesDoNotOverflow) {
  EXPECT_THAT(floats(sigmoid_cross_entropy_with_logits(constant<float>({0, 1, 1}), constant<float>({500, -500, 0}))),
              near({500, 500, std::log(2.0F)}));
  EXPECT_THAT(
      floats(sparse_softmax_cross_entropy_with_logits(constant<int32_t>({1}), constant<float>({900, 0}, {1, 2}))),
      near({900}));
}

TEST(Ops, NanIsNotHiddenByReluOrMaximum) {
  const Tensor nan = constant<float>({NAN});
  for (const Tensor& result : {relu(nan), maximum(nan, 0), maximum(0, nan)}) EXPECT_TRUE(is_nan(result).item<bool>());
}

TEST(Ops, RandomNumbersHaveTheirDistributions) {
  const auto spread = [](const Tensor& x) { return sqrt(reduce_mean(square(x - reduce_mean(x)))).item<float>(); };
  const Shape many{200'000};
  EXPECT_NEAR(reduce_mean(random_uniform(many, {.minval = 2, .maxval = 4})).item<float>(), 3, 0.01);
  EXPECT_NEAR(spread(random_normal(many, {.stddev = 2})), 2, 0.03);
  const Tensor cut = truncated_normal(many);
  EXPECT_NEAR(spread(cut), 0.8796, 0.01);
  EXPECT_LE(std::ranges::max(floats(square(cut))), 4);
  EXPECT_EQ(floats(random_uniform({2}, {.seed = 1})), floats(random_uniform({2}, {.seed = 1})));
  const Tensor dropped = dropout(ones(many), 0.25);
  EXPECT_NEAR(zero_fraction({dropped}).item<float>(), 0.25, 0.01);
  EXPECT_NEAR(reduce_mean(dropped).item<float>(), 1, 0.01);
}

TEST(Ops, MistakesNameTheOpAndTheValues) {
  const Tensor matrix = zeros({2, 3});
  EXPECT_TRUE(throws([&] { matmul(matrix, matrix); }, {"MatMul", "[2, 3]", "3 and 2"}));
  EXPECT_TRUE(throws([&] { matrix + zeros({2}); }, {"AddV2", "[2, 3]", "[2]"}));
  EXPECT_TRUE(throws([&] { reshape(matrix, {4, -1}); }, {"Reshape", "[2, 3]"}));
  EXPECT_TRUE(throws([&] { concat({matrix, zeros({3, 3})}, 1); }, {"Concat", "[3, 3]"}));
  EXPECT_TRUE(throws([&] { slice(matrix, 1, 2, 2); }, {"Slice", "axis 1"}));
  EXPECT_TRUE(throws([&] { gather(matrix, constant<int64_t>({2})); }, {"index 2", "[0, 2)"}));
  EXPECT_TRUE(throws([&] { reduce_sum(matrix, {.axis = {2}}); }, {"no axis 2"}));
  EXPECT_TRUE(throws([&] { bias_add(matrix, zeros({2})); }, {"BiasAdd", "[2]"}));
  EXPECT_TRUE(throws([&] { cast(Tensor("1"), DType::kFloat32); }, {"string cannot become float32"}));
  EXPECT_TRUE(throws([&] { dropout(matrix, 1); }, {"[0, 1)"}));
}

TEST_F(GraphTest, ShapesThatWereUnknownAreCheckedWhenTheyRun) {
  const Tensor x = placeholder(DType::kFloat32, {-1, -1}), product = matmul(x, x);
  EXPECT_EQ(product.shape(), (Shape{-1, -1}));
  EXPECT_TRUE(throws([&] { run(product, {{x, seeded({2, 3}, 1)}}); }, {"MatMul", "[2, 3]"}));
}

TEST(Variable, HoldsItsOwnValueWhenEagerAndLeavesEarlierReadsAlone) {
  const Variable variable(constant<float>({1, 2}));
  const Tensor before = variable;
  variable.assign_add(constant<float>({10, 10}));
  EXPECT_THAT(floats(before), ElementsAre(1, 2));
  EXPECT_THAT(floats(variable), ElementsAre(11, 12));
  EXPECT_TRUE(throws([&] { variable.assign(zeros({3})); }, {"float32 [2]", "float32 [3]"}));
}

}  // namespace
}  // namespace reckon
