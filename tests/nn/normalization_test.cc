// The functional forms of layers. Their numbers are compared with TF's in parity/.
#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

TEST(BatchNormalize, MovesTheCallersAveragesOnlyInTraining) {
  const Tensor x = reshape(constant<float>({1, 3}), Shape{2, 1});
  const BatchNormalizeWeights weights{.moving_mean = Variable(zeros(Shape{1})),
                                      .moving_variance = Variable(fill(Shape{1}, 4.0F))};
  const BatchNormalized inferred = batch_normalize(x, weights, {.epsilon = 1e-9});
  EXPECT_THAT(floats(inferred.outputs), near({0.5, 1.5}));
  EXPECT_TRUE(inferred.updates.empty());

  const BatchNormalized trained = batch_normalize(x, weights, {.momentum = 0.5, .epsilon = 1e-9, .training = true});
  EXPECT_THAT(floats(trained.outputs), near({-1, 1}));
  EXPECT_THAT(floats(weights.moving_mean.read()), near({1}));
  EXPECT_THAT(floats(weights.moving_variance.read()), near({2.5}));
}

TEST(Standardize, TakesSeveralAxesTogether) {
  const Tensor x = reshape(constant<float>({1, 1, 5, 5}), Shape{1, 2, 2});
  EXPECT_THAT(floats(standardize(x, {1, 2}, 1e-9)), near({-1, -1, 1, 1}));
}

TEST(Conv2dTranspose, SpreadsEachPixelOverItsWindow) {
  const Tensor pixels = reshape(constant<float>({1, 2}), Shape{1, 1, 2, 1}), filters = ones(Shape{1, 2, 1, 1});
  EXPECT_THAT(floats(conv2d_transpose(pixels, filters, Shape{1, 1, 3, 1})), near({1, 3, 2}));
  EXPECT_TRUE(throws([&] { conv2d_transpose(pixels, filters, Shape{1, 3, 1}); }, {"four sizes"}));
}

TEST(DepthwiseConv2d, KeepsChannelsApart) {
  const Tensor pixel = reshape(constant<float>({1, 10}), Shape{1, 1, 1, 2});
  const Tensor filters = reshape(constant<float>({1, 2, 3, 4}), Shape{1, 1, 2, 2});
  EXPECT_THAT(floats(depthwise_conv2d(pixel, filters)), near({1, 2, 30, 40}));
}

}  // namespace
}  // namespace reckon
