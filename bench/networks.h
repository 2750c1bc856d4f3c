// The models of the GPU benchmark, whose twins in PyTorch are in torch_networks.py. The device tests train small ones.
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

/// By name. `width` is a multiple of 16, and sets all sizes.
inline std::map<std::string, Network> all(int64_t width) {
  return {{"dense", dense(width)},
          {"convolutional", convolutional(width)},
          {"transformer", transformer(width)},
          {"embeddings", embeddings(width)}};
}

}  // namespace reckon::networks
