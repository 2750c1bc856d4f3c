// What comparing values with TensorFlow's does not show: static shapes, threads and allocations.
#include <limits>

#include "graph/node.h"
#include "runtime/runner.h"
#include "support/allocations.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;

TEST_F(GraphTest, StaticShapesKeepWhatIsKnown) {
  const Tensor x = placeholder(DType::kFloat32, {-1, 6, 4}), batch = dimension(x, 0);
  EXPECT_EQ(reshape(x, {batch, -1}).shape(), (Shape{-1, 24}));
  EXPECT_EQ(reshape(x, {batch, dimension(x, 1) * 2, 2}).shape(), (Shape{-1, 12, 2}));
  EXPECT_EQ(zeros(shape(x)).shape(), x.shape());
  EXPECT_EQ(random_normal({batch, strided_slice(shape(x), {-1})}).shape(), (Shape{-1, 4}));
  const Tensor leading = strided_slice(cast(shape(x), DType::kInt32), {Range{.stop = -1}});
  EXPECT_EQ(reshape(x, concat({leading, constant<int32_t>({2, 2})}, 0)).shape(), (Shape{-1, 6, 2, 2}));
  EXPECT_EQ(zeros(stack({batch + 1, 5})).shape(), (Shape{-1, 5}));
  EXPECT_EQ(zeros({strided_slice(shape(zeros({3, 2})), {0}) * 2}).shape(), Shape{6});
  EXPECT_EQ(zeros({placeholder_with_default(3, {})}).shape(), Shape{-1});
  EXPECT_EQ(tile(x, {2, 1, 3}).shape(), (Shape{-1, 6, 12}));
  EXPECT_EQ(pad(x, {{1, 1}, {0, 2}, {0, 0}}).shape(), (Shape{-1, 8, 4}));
  EXPECT_EQ(strided_slice(x, {kAll, kNewAxis, Range{1, {}, 2}, 0}).shape(), (Shape{-1, 1, 3}));
  EXPECT_EQ(slice(x, {0, 1, 0}, {-1, -1, 2}).shape(), (Shape{-1, 5, 2}));
  EXPECT_EQ(split(x, 2, -1)[1].shape(), (Shape{-1, 6, 2}));
  EXPECT_EQ(one_hot(argmax(x, 1), 6).shape(), (Shape{-1, 4, 6}));
  EXPECT_EQ(matmul(x, x, {.transpose_b = true}).shape(), (Shape{-1, 6, 6}));
  EXPECT_EQ(conv1d(x, zeros({3, 4, 5}), {2, Padding::kSame}).shape(), (Shape{-1, 3, 5}));
  EXPECT_EQ(moments(x, {0, 1}).mean.shape(), Shape{4});
  EXPECT_EQ(random_crop(x, {2, 3, 4}).shape(), (Shape{2, 3, 4}));
  EXPECT_EQ(image::resize_with_crop_or_pad(x, 5, 7).shape(), (Shape{5, 7, 4}));
  EXPECT_EQ(image::resize(x, {5, 7}).shape(), (Shape{5, 7, 4}));
}

TEST_F(GraphTest, OpsAndGradientsWorkWithoutARank) {
  const Tensor x = placeholder(DType::kFloat32);
  const Tensor y = top_k(reduce_max(strided_slice(transpose(x), {Range{1}}), {.axis = 1})).values;
  const Nest results = run(Nest::tuple({y, gradients(y, {x})[0]}), {{x, constant<float>({9, 1, 2, 3, 7, 5}, {2, 3})}});
  EXPECT_THAT(floats(results.at(0)), ElementsAre(7));
  EXPECT_THAT(floats(results.at(1)), ElementsAre(0, 0, 0, 0, 1, 0));
}

TEST_F(GraphTest, GatheringFromAVariableGivesASparseGradient) {
  const Variable table(constant<float>({1, 2, 3, 4, 5, 6}, {3, 2}));
  const Tensor rows = gather(table, constant<int32_t>({2, 2}, {1, 2}));
  EXPECT_EQ(rows.shape(), (Shape{1, 2, 2}));
  EXPECT_THAT(floats(run(rows)), ElementsAre(5, 6, 5, 6));
  EXPECT_TRUE(variable_gradients(rows, {table})[0].is_sparse());
  EXPECT_THAT(floats(run(gather(table, 1, {.axis = 1}))), ElementsAre(2, 4, 6));
}

TEST(Ops, TheLowestIntegerDividesByMinusOne) {
  constexpr int64_t kLowest = std::numeric_limits<int64_t>::min();
  EXPECT_EQ(floor_div(kLowest, -1).item<int64_t>(), kLowest);
  EXPECT_EQ(floor_mod(kLowest, -1).item<int64_t>(), 0);
  EXPECT_THAT(ints(strided_slice(range(3), {Range{.step = kLowest}})), ElementsAre(2));
}

// Convolution, pooling and attention, with their gradients.
Tensors network(const Tensor& images, const Tensor& filters) {
  const Tensor x = conv2d(images, filters, {.padding = Padding::kSame});
  const Tensor pooled = reshape(max_pool2d(x, 2, 2) + avg_pool2d(x, 2, 2), {dimension(x, 0), 64, -1});
  const Tensor y = einsum("bqk,bkd->qbd", {matmul(pooled, pooled, {.transpose_b = true}), pooled});
  return gradients(y, {images, filters});
}

TEST_F(GraphTest, NetworksDoNotDependOnThreadsOrPrecision) {
  const Tensor images = seeded({11, 16, 16, 3}, 1), filters = seeded({3, 3, 3, 24}, 2, DType::kFloat32, -0.1, 0.1);
  const auto results = [&](int threads, DType dtype) {
    set_num_threads(threads);
    const Tensors slopes = network(identity(cast(images, dtype)), identity(cast(filters, dtype)));
    return floats(run(concat({reshape(slopes[0], {-1}), reshape(slopes[1], {-1}) / 1000}, 0)));
  };
  const int before = num_threads();
  const std::vector<float> alone = results(1, DType::kFloat32);
  EXPECT_EQ(results(3, DType::kFloat32), alone);
  EXPECT_THAT(results(before, DType::kFloat64), near(alone, 0.02F));
}

TEST_F(GraphTest, OpsOnOneRecordAllocateNothing) {
  const Tensor line = placeholder(DType::kString, {}), count = size(string_split(line, ",").values);
  const Tensor is_record = logical_and(not_equal(line, ""), greater(count * 2 - 1, 1));
  const Tensor first = substr(upper(strip(regex_replace(line, ", ", ","))), 0, 1);
  const Tensor rate = pow(0.5, floor(cast(count, DType::kFloat32) / 2)) * cos(cast(is_record, DType::kFloat32));
  Plan& plan = session.runner().plan({where(equal(first, "A"), minimum(rate, 1), 0)}, {line});
  const Values feeds{value_of(" a, b, and a good deal more than fits a small string")};
  Values results;
  for (int step = 0; step < 3; ++step) plan.run(feeds, results);
  const int64_t before = allocations_so_far();
  plan.run(feeds, results);
  EXPECT_EQ(allocations_so_far(), before);
  EXPECT_NEAR(results[0].number<double>(), 0.27015, 1e-5);
}

}  // namespace
}  // namespace reckon
