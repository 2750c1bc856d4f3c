#include "harness.h"
#include "reckon/ops/nn.h"

namespace reckon::parity {
namespace {

constexpr Padding kSame = Padding::kSame;
constexpr DataFormat kFirst = DataFormat::kChannelsFirst;

Case unary(const std::string& name, Tensor (*f)(const Tensor&), const Tensor& input) {
  return {name, {input}, [f](In x) { return f(x[0]); }};
}

const Family kFamily("network", [] {
  const Tensor mixed = reals({-30, -2, -0.5, 0, 0.3, 1, 6, 30}), cube = noise({2, 3, 4});
  const Tensor images = noise({2, 5, 6, 3}), sequences = noise({2, 7, 3});
  return Cases{
      unary("relu", relu, mixed),
      unary("relu6", relu6, mixed),
      unary("leaky_relu", leaky_relu, mixed),
      unary("elu", elu, mixed),
      unary("selu", selu, mixed),
      unary("gelu", gelu, mixed),
      unary("swish", swish, mixed),
      unary("softplus", softplus, mixed),
      unary("softsign", softsign, mixed),
      unary("sigmoid", sigmoid, mixed),
      unary("tanh", tanh, mixed),
      unary("softmax", softmax, cube),
      unary("log_softmax", log_softmax, cube),
      unary("l2_loss", l2_loss, cube),
      unary("log_softmax_large", log_softmax, reals({900, 0, -900})),
      unary("softmax_empty", softmax, noise({0, 3})),
      {"softmax_along", {cube}, [](In x) { return tuple_of({softmax_along(x[0], 0), log_softmax_along(x[0], -2)}); }},
      {"bias_add", {cube, noise({4})}, [](In x) { return bias_add(x[0], x[1]); }},
      {"bias_add_channels_first", {images, noise({5})}, [](In x) { return bias_add(x[0], x[1], kFirst); }},
      {"dropout_of_nothing", {cube, reals({0}, {})}, [](In x) { return dropout(x[0], x[1]); }},
      {"moments",
       {images},
       [](In x) {
         const auto [mean, variance] = moments(x[0], {0, 1, 2});
         return tuple_of({mean, variance});
       }},
      {"moments_keepdims",
       {cube},
       [](In x) {
         const auto [mean, variance] = moments(x[0], -1, {.keepdims = true});
         return tuple_of({mean, variance});
       }},
      {"zero_fraction", {mixed}, [](In x) { return zero_fraction(x); }, Ways::kAllWays, /*differentiate=*/false},
      {"sigmoid_cross_entropy",
       {noise({8}, 0, 1), mixed},
       [](In x) { return sigmoid_cross_entropy_with_logits(x[0], x[1]); }},
      {"softmax_cross_entropy",
       {softmax(noise({2, 3, 4})), cube},
       [](In x) { return softmax_cross_entropy_with_logits(x[0], x[1]); }},
      {"sparse_cross_entropy",
       {longs({2, 0}), noise({2, 3})},
       [](In x) { return sparse_softmax_cross_entropy_with_logits(x[0], x[1]); }},
      {"sparse_cross_entropy_of_sequences",
       {ints({0, 3, 1, 1, 2, 0}, {2, 3}), cube},
       [](In x) { return sparse_softmax_cross_entropy_with_logits(x[0], x[1]); }},
      {"sparse_cross_entropy_of_one",
       {ints({1}, {}), noise({3})},
       [](In x) { return sparse_softmax_cross_entropy_with_logits(x[0], x[1]); }},
      {"conv2d", {images, noise({3, 2, 3, 4})}, [](In x) { return conv2d(x[0], x[1]); }},
      {"conv2d_same_even", {images, noise({4, 2, 3, 2})}, [](In x) { return conv2d(x[0], x[1], {2, kSame}); }},
      {"conv2d_same_odd", {images, noise({3, 3, 3, 2})}, [](In x) { return conv2d(x[0], x[1], {{3, 2}, kSame}); }},
      {"conv2d_stride_over_size", {images, noise({1, 1, 3, 2})}, [](In x) { return conv2d(x[0], x[1], {4, kSame}); }},
      {"conv2d_larger_than_input", {images, noise({7, 8, 3, 1})}, [](In x) { return conv2d(x[0], x[1], {1, kSame}); }},
      {"conv2d_dilated",
       {images, noise({2, 2, 3, 2})},
       [](In x) { return conv2d(x[0], x[1], {.padding = kSame, .dilations = {3, 2}}); }},
      {"conv2d_many_blocks",
       {noise({9, 15, 14, 2}, -1, 1), noise({3, 3, 2, 3})},
       [](In x) { return conv2d(x[0], x[1], {1, kSame}); }},
      {"conv2d_empty", {noise({0, 3, 3, 2}), noise({2, 2, 2, 1})}, [](In x) { return conv2d(x[0], x[1]); }},
      {"conv2d_channels_first",
       {images, noise({2, 2, 5, 4})},
       [](In x) { return conv2d(x[0], x[1], {2, kSame, kFirst}); }},
      {"conv1d", {sequences, noise({4, 3, 2})}, [](In x) { return conv1d(x[0], x[1], {2, kSame}); }},
      {"conv1d_dilated", {sequences, noise({3, 3, 2})}, [](In x) { return conv1d(x[0], x[1], {.dilations = 2}); }},
      {"conv1d_channels_first",
       {sequences, noise({2, 7, 4})},
       [](In x) { return conv1d(x[0], x[1], {.data_format = kFirst}); }},
      {"max_pool2d", {images}, [](In x) { return max_pool2d(x[0], {2, 3}, {2, 1}); }},
      {"max_pool2d_same", {images}, [](In x) { return max_pool2d(x[0], {4, 3}, 2, {kSame}); }},
      {"max_pool2d_channels_first", {images}, [](In x) { return max_pool2d(x[0], 2, 2, {kSame, kFirst}); }},
      {"max_pool1d", {sequences}, [](In x) { return max_pool1d(x[0], 4, 2, {kSame}); }},
      {"avg_pool2d", {images}, [](In x) { return avg_pool2d(x[0], {2, 3}, {2, 1}); }},
      {"avg_pool2d_same", {images}, [](In x) { return avg_pool2d(x[0], {4, 3}, 2, {kSame}); }},
      {"avg_pool2d_channels_first", {images}, [](In x) { return avg_pool2d(x[0], 2, 2, {kSame, kFirst}); }},
      {"avg_pool1d", {sequences}, [](In x) { return avg_pool1d(x[0], 4, 2, {kSame}); }},
      {"max_pool2d_ties",
       {reals({0, 1, 1, 1, 1, 0, 1, 1, 1}, {1, 3, 3, 1})},
       [](In x) { return max_pool2d(x[0], 2, 1, {kSame}); }},
  };
});

}  // namespace
}  // namespace reckon::parity
