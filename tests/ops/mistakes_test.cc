#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

// A call that is wrong for an input of this shape. It is refused as it is built if the sizes are known, and else as it
// runs.
struct Mistake {
  Shape shape;
  Tensor (*call)(const Tensor&);
  std::string_view op;
  std::string_view detail;
};

using X = const Tensor&;

TEST(Mistakes, OfShapeAreCaughtAsSoonAsItIsKnown) {
  const std::vector<Mistake> mistakes{
      {{2, 3}, [](X x) { return squeeze(x, 1); }, "Squeeze", "axis 1 of shape [2, 3]"},
      {{2, 3}, [](X x) { return ensure_shape(x, {-1, 4}); }, "EnsureShape", "[2, 3], not [?, 4]"},
      {{2, 3}, [](X x) { return reshape(x, {dimension(x, 0), 2}); }, "Reshape", "[2, 2]"},
      {{2, 3}, [](X x) { return broadcast_to(x, {2, 1}); }, "BroadcastTo", "[2, 3] does not broadcast to [2, 1]"},
      {{2, 3}, [](X x) { return strided_slice(x, {0, -4}); }, "StridedSlice", "no index -4"},
      {{2, 3}, [](X x) { return slice(x, {0, 2}, {1, 2}); }, "Slice", "[1, 2] at [0, 2]"},
      {{2, 3}, [](X x) { return split(x, 2, 1)[0]; }, "Split", "2 equal parts"},
      {{2, 3}, [](X x) { return split(x, {4, -1}, 1)[0]; }, "Split", "[4, -1]"},
      {{2, 3}, [](X x) { return pad(x, {{2, 0}, {0, 0}}, {PadMode::kReflect}); }, "axis 0", "[2, 3]"},
      {{2, 3}, [](X x) { return gather(x, constant<int32_t>({0}), {.batch_dims = 1}); }, "Gather", "[2, 3] and [1]"},
      {{2, 3}, [](X x) { return boolean_mask(x, constant<bool>({true})); }, "BooleanMask", "[1]"},
      {{2, 3}, [](X x) { return top_k(x, 4).values; }, "TopK", "4 elements"},
      {{0, 3}, [](X x) { return argmin(x); }, "ArgMin", "no elements"},
      {{2, 3}, [](X x) { return einsum("ij,ji->", {x, x}); }, "Einsum", "3 and 2"},
      {{4, 2, 3}, [](X x) { return matmul(x, x); }, "BatchMatMul", "[4, 2, 3]"},
      {{2, 3}, [](X x) { return random_crop(x, {2, 4}); }, "RandomCrop", "[2, 4]"},
      {{2, 3},
       [](X x) { return sparse_softmax_cross_entropy_with_logits(constant<int32_t>({0}), x); },
       "[1]",
       "[2, 3]"},
      {{1, 4, 4, 2}, [](X x) { return conv2d(x, zeros({3, 3, 5, 1})); }, "2 channels", "[3, 3, 5, 1]"},
      {{1, 4, 4, 2}, [](X x) { return conv2d(x, zeros({3, 3, 2, 1}), {.dilations = 2}); }, "spans 5", "spans 4"},
      {{1, 4, 2}, [](X x) { return avg_pool1d(x, 5, 1); }, "AvgPool", "Padding::kSame"},
      {{4, 4, 1}, [](X x) { return image::pad_to_bounding_box(x, 0, 2, 9, 5); }, "width 4", "5 at the offset 2"},
      {{4, 4, 1}, [](X x) { return image::crop_to_bounding_box(x, 3, 0, 2, 2); }, "at [3, 0, 0]", "[4, 4, 1]"},
  };
  for (const auto& [shape, call, op, detail] : mistakes) {
    const Tensor value = zeros(shape);
    const Graph graph;
    const Graph::Scope building(graph);
    EXPECT_TRUE(throws([&] { call(placeholder(DType::kFloat32, shape)); }, {op, detail})) << op;
    const Tensor x = placeholder(DType::kFloat32, Shape{-1, -1, -1, -1}.slice(0, shape.rank())), y = call(x);
    EXPECT_TRUE(throws([&] { Session(graph).run(y, {{x, value}}); }, {op, detail})) << op;
  }
}

TEST(Mistakes, InArguments) {
  const Tensor matrix = zeros({2, 3}), images = zeros({1, 4, 4, 2});
  EXPECT_TRUE(throws([&] { zeros({-1, 2}); }, {"[?, 2]", "dimension(x, 0)"}));
  EXPECT_TRUE(throws([&] { zeros({2, 1.5}); }, {"integer scalar", "float32"}));
  EXPECT_TRUE(throws([&] { ones({2}, DType::kString); }, {"no 1 of string"}));
  EXPECT_TRUE(throws([&] { range(0, 5, -1); }, {"Range", "steps of -1"}));
  EXPECT_TRUE(throws([&] { range(0, 5, 0); }, {"Range", "steps of 0"}));
  EXPECT_TRUE(throws([&] { one_hot(matrix, 3); }, {"one_hot", "float32"}));
  EXPECT_TRUE(throws([&] { one_hot(1, -3); }, {"one_hot", "-3"}));
  EXPECT_TRUE(throws([&] { transpose(matrix, {0, -2}); }, {"[0, -2]", "twice"}));
  EXPECT_TRUE(throws([&] { transpose(images, {1, 0}); }, {"[1, 0]", "each axis"}));
  EXPECT_TRUE(throws([&] { tile(matrix, {2}); }, {"tile", "[2, 3]"}));
  EXPECT_TRUE(throws([&] { pad(matrix, {{0, -1}, {0, 0}}); }, {"pad", "-1"}));
  EXPECT_TRUE(throws([&] { stack({matrix, images}); }, {"stack", "[1, 4, 4, 2]"}));
  EXPECT_TRUE(throws([&] { strided_slice(matrix, {0, 0, 0}); }, {"3 indices", "[2, 3]"}));
  EXPECT_TRUE(throws([&] { strided_slice(matrix, {Range{.step = 0}}); }, {"step cannot be 0"}));
  EXPECT_TRUE(throws([&] { strided_slice(matrix, {kEllipsis, kEllipsis}); }, {"one kEllipsis"}));
  EXPECT_TRUE(throws([&] { logical_and(matrix, matrix); }, {"LogicalAnd", "bool"}));
  EXPECT_TRUE(throws([&] { argmax(matrix, 0, {DType::kFloat32}); }, {"output_type", "float32"}));
  EXPECT_TRUE(throws<Unimplemented>([&] { norm(matrix, {1, {0, 1}}); }, {"ord must be 2"}));
  EXPECT_TRUE(throws([&] { einsum("ij,jk", {matrix}); }, {"each of 1 operands"}));
  EXPECT_TRUE(throws([&] { einsum("ijk", {matrix}); }, {"\"ijk\"", "[2, 3]"}));
  EXPECT_TRUE(throws([&] { einsum("i1", {matrix}); }, {"letters"}));
  EXPECT_TRUE(throws([&] { einsum("ij->k", {matrix}); }, {"label k"}));
  EXPECT_TRUE(throws([&] { einsum("i...->i", {matrix}); }, {"needs a \"...\""}));
  EXPECT_TRUE(throws([&] { tensordot(matrix, matrix, {0, 0}, {0, 1}); }, {"named twice"}));
  EXPECT_TRUE(throws([&] { conv2d(matrix, images); }, {"[batch, height, width, channels]", "[2, 3]"}));
  EXPECT_TRUE(throws([&] { max_pool2d(images, 2, 0); }, {"MaxPool", "not 0"}));
  EXPECT_TRUE(throws([&] { softmax_cross_entropy_with_logits(zeros({2}), matrix); }, {"[2, 3]", "sparse_softmax"}));
  EXPECT_TRUE(throws([&] { random_uniform({1}, {0, 300, DType::kUInt8}); }, {"[0, 300)", "uint8"}));
  EXPECT_TRUE(throws([&] { image::flip_left_right(matrix); }, {"flip_left_right", "[2, 3]"}));
  EXPECT_TRUE(throws([&] { image::resize(images, {0, 3}); }, {"resize", "0 by 3"}));
  EXPECT_TRUE(throws([&] { image::rgb_to_grayscale(images); }, {"three channels"}));
  EXPECT_TRUE(throws([&] { regex_replace("a", "(", ""); }, {"\"(\"", "missing )"}));
  EXPECT_TRUE(throws([&] { regex_replace("a", "a", "\\1"); }, {"regex_replace", "cannot replace"}));
  EXPECT_TRUE(throws([&] { as_string(1, {.precision = 2}); }, {"precision", "int32"}));
  EXPECT_TRUE(throws([&] { as_string(1, {.fill = "n"}); }, {"fill", "\"n\""}));
  EXPECT_TRUE(throws([&] { lower(matrix); }, {"StringLower", "float32"}));
}

TEST(Mistakes, InValues) {
  EXPECT_TRUE(throws([] { floor_div(7, 0); }, {"FloorDiv", "7", "by 0"}));
  EXPECT_TRUE(throws([] { floor_mod(7, 0); }, {"FloorMod", "7", "by 0"}));
  EXPECT_TRUE(throws([] { pow(Tensor(2), -1); }, {"Pow", "-1"}));
  EXPECT_TRUE(throws([] { gather_nd(zeros({2, 3}), constant<int32_t>({0, 3})); }, {"axis 1", "no index 3"}));
  EXPECT_TRUE(throws([] { unsorted_segment_sum(zeros({1}), constant<int32_t>({4}), 4); }, {"index 4", "[0, 4)"}));
  EXPECT_TRUE(throws([] { to_dense({zeros({2}), constant<int64_t>({0, 3})}); }, {"row splits", "[0, 3]"}));
  EXPECT_TRUE(throws([] { substr("abc", 4, 1); }, {"position 4", "\"abc\""}));
  EXPECT_TRUE(throws([] { string_to_number("1,5"); }, {"\"1,5\"", "float32"}));
  EXPECT_TRUE(throws([] { string_to_number("3000000000", DType::kInt32); }, {"3000000000", "int32"}));
  EXPECT_TRUE(throws<ResourceExhausted>([] { zeros({1L << 40, 1L << 40}); }, {"too big"}));
}

TEST_F(GraphTest, FedSizesAndRatesAreChecked) {
  const Tensor sizes = placeholder(DType::kInt32, {-1}), rate = placeholder(DType::kFloat32, {});
  EXPECT_TRUE(throws([&] { run(zeros(sizes), {{sizes, constant<int32_t>({2, -3})}}); }, {"Fill", "[2, -3]"}));
  EXPECT_TRUE(throws([&] { run(dropout(ones({2}), rate), {{rate, 1.5}}); }, {"1.5", "[0, 1)"}));
}

}  // namespace
}  // namespace reckon
