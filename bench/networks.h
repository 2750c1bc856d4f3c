// The models of the benchmarks. Those for a GPU have their twins in torch_networks.py, and the ResNet and the BERT in
// torch_steps.py and tf_steps.py. The tests train small ones.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "reckon/reckon.h"

namespace reckon::networks {

inline constexpr int64_t kClasses = 10;

struct Network {
  TensorType input;      ///< Of one example.
  int64_t id_limit = 0;  ///< For an input of ids.
  std::function<Tensor(const Tensor&)> logits;
  Optimizer optimizer = Adam();

  /// A batch of random inputs and labels, made eagerly.
  [[nodiscard]] Nest batch(int64_t rows) const {
    const Shape shape = Shape{rows}.concatenate(input.shape);
    const auto end = static_cast<double>(id_limit > 0 ? id_limit : 1);
    return Nest::tuple({random_uniform(shape, {.maxval = end, .dtype = input.dtype, .seed = 1}),
                        random_uniform({rows}, {.maxval = kClasses, .dtype = DType::kInt64, .seed = 2})});
  }

  [[nodiscard]] EstimatorSpec operator()(const Nest& features, const Nest& labels, Mode mode) const {
    EstimatorSpec spec{.predictions = logits(features)};
    if (mode != Mode::kPredict) spec.loss = losses::sparse_softmax_cross_entropy(labels, spec.predictions);
    const ControlDependencies with_moving_averages(get_collection(kUpdateOps));
    if (mode == Mode::kTrain) spec.train_op = optimizer.minimize(spec.loss, global_step());
    return spec;
  }
};

inline Tensor classify(Tensor x, int64_t width, int hidden_layers) {
  for (int i = 0; i < hidden_layers; ++i) x = layers::dense(x, width, {.activation = relu});
  return layers::dense(x, kClasses);
}

inline Network dense(int64_t width) {
  return {.input = {DType::kFloat32, {width}}, .logits = [=](const Tensor& x) { return classify(x, width, 4); }};
}

inline Network convolutional(int64_t width) {
  return {.input = {DType::kFloat32, {32, 32, 3}}, .logits = [=](Tensor x) {
            for (const int64_t filters : {width / 16, width / 8, width / 4}) {
              x = layers::max_pooling2d(layers::conv2d(x, filters, 3, {.padding = Padding::kSame, .activation = relu}),
                                        2);
            }
            return classify(layers::flatten(x), width, 1);
          }};
}

inline Tensor attend(const Tensor& x, int64_t heads) {
  const int64_t length = x.shape()[1], width = x.shape()[2], depth = width / heads;
  const auto project = [&] { return reshape(layers::dense(x, width), {-1, length, heads, depth}); };
  const Tensor queries = project(), keys = project(), values = project();
  const Tensor shares = softmax(einsum("bqhd,bkhd->bhqk", {queries, keys}) / std::sqrt(depth));
  return layers::dense(reshape(einsum("bhqk,bkhd->bqhd", {shares, values}), {-1, length, width}), width);
}

inline Network transformer(int64_t width) {
  return {.input = {DType::kInt64, {width / 8}}, .id_limit = 8 * width, .logits = [=](const Tensor& ids) {
            Tensor x = layers::embedding(ids, 8 * width, width / 2);
            for (int block = 0; block < 4; ++block) {
              x = layers::layer_normalization(x + dropout(attend(x, 8), 0.1));
              const Tensor hidden = layers::dense(x, 2 * width, {.activation = gelu});
              x = layers::layer_normalization(x + dropout(layers::dense(hidden, width / 2), 0.1));
            }
            return layers::dense(reduce_mean(x, {.axis = 1}), kClasses);
          }};
}

inline Network embeddings(int64_t width) {
  return {.input = {DType::kInt64, {26}},
          .id_limit = width * width,
          .logits =
              [=](const Tensor& ids) {
                return classify(layers::flatten(layers::embedding(ids, width * width, 32)), width, 2);
              },
          .optimizer = Adagrad({.learning_rate = 0.01})};
}

/// He's ResNet for CIFAR, of 6 · blocks + 2 layers.
inline Network resnet(int64_t width, int blocks = 3, int64_t side = 32) {
  const auto convolve = [](const Tensor& x, int64_t filters, int64_t size, int64_t stride) {
    const Tensor y =
        layers::conv2d(x, filters, size, {.strides = stride, .padding = Padding::kSame, .use_bias = false});
    return layers::batch_normalization(y, {.momentum = 0.9, .training = true});
  };
  const auto logits = [=](const Tensor& images) {
    Tensor x = relu(convolve(images, width, 3, 1));
    for (int block = 0; block < 3 * blocks; ++block) {
      const int64_t filters = width << (block / blocks), stride = filters == x.shape().back() ? 1 : 2;
      const Tensor shortcut = stride == 1 ? x : convolve(x, filters, 1, stride);
      x = relu(shortcut + convolve(relu(convolve(x, filters, 3, stride)), filters, 3, 1));
    }
    return layers::dense(reduce_mean(x, {.axis = {1, 2}}), kClasses);
  };
  return {.input = {DType::kFloat32, {side, side, 3}}, .logits = logits, .optimizer = Momentum()};
}

/// A classifier on BERT, with a layer and a head for each 64 of its width: BERT-tiny at 128, and BERT-mini at 256.
inline Network bert(int64_t width, int64_t length = 128, int64_t vocabulary = 30'522) {
  constexpr int64_t kDepth = 64;
  constexpr double kDropout = 0.1;
  const auto attend = [=](const Tensor& x, const Tensor& penalty) {
    const auto project = [&] { return reshape(layers::dense(x, width), {-1, length, width / kDepth, kDepth}); };
    const Tensor queries = project(), keys = project(), values = project();
    const Tensor shares = softmax(einsum("bqhd,bkhd->bhqk", {queries, keys}) / std::sqrt(kDepth) + penalty);
    const Tensor mixed = einsum("bhqk,bkhd->bqhd", {dropout(shares, kDropout), values});
    return layers::dense(reshape(mixed, {-1, length, width}), width);
  };
  const auto logits = [=](const Tensor& ids) {
    const Tensor penalty = -1e4 * reshape(cast(equal(ids, 0), DType::kFloat32), {-1, 1, 1, length});
    Tensor x = layers::embedding(ids, vocabulary, width) + get_variable("places", {length, width});
    x = dropout(layers::layer_normalization(x), kDropout);
    for (int64_t layer = 0; layer < width / kDepth; ++layer) {
      x = layers::layer_normalization(x + dropout(attend(x, penalty), kDropout));
      const Tensor hidden = layers::dense(x, 4 * width, {.activation = gelu});
      x = layers::layer_normalization(x + dropout(layers::dense(hidden, width), kDropout));
    }
    return layers::dense(tanh(layers::dense(strided_slice(x, {kAll, 0}), width)), kClasses);
  };
  return {.input = {DType::kInt64, {length}},
          .id_limit = vocabulary,
          .logits = logits,
          .optimizer = Adam({.learning_rate = 1e-4})};
}

/// The models for a GPU, by name. `width` is a multiple of 16, and sets all sizes.
inline std::map<std::string, Network> all(int64_t width) {
  return {{"dense", dense(width)},
          {"convolutional", convolutional(width)},
          {"transformer", transformer(width)},
          {"embeddings", embeddings(width)}};
}

inline Network named(const std::string& name, int64_t width) {
  if (name == "resnet") return resnet(width);
  return name == "bert" ? bert(width) : all(width).at(name);
}

}  // namespace reckon::networks
