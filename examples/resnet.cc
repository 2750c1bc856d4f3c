// A small ResNet on pictures in CIFAR's layout: a label byte, and then a red, a green and a blue plane.
#include <reckon/reckon.h>

#include <fstream>
#include <random>

#include "support/example.h"

namespace rk = reckon;
namespace layers = reckon::layers;

constexpr int kSide = 16, kClasses = 3;

// A filled square, a hollow one or a cross, somewhere in noise.
void draw(const std::string& path, int count) {
  std::ofstream file(path, std::ios::binary);
  std::mt19937 random(count);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int i = 0; i < count; ++i) {
    const int label = i % kClasses, row = 4 + below(8), column = 4 + below(8);
    file.put(static_cast<char>(label));
    for (int pixel = 0; pixel < 3 * kSide * kSide; ++pixel) {
      const auto [near, far] = std::minmax({std::abs(pixel / kSide % kSide - row), std::abs(pixel % kSide - column)});
      const bool is_ink = far <= 3 && (label == 0 || (label == 1 ? far == 3 : near == 0));
      file.put(static_cast<char>(below(150) + (is_ink ? 100 : 0)));
    }
  }
}

rk::Dataset pictures(const std::string& path, bool augment) {
  return rk::fixed_length_record_dataset(path, 1 + 3 * kSide * kSide).map([=](const rk::Tensor& record) {
    const rk::Tensors parts = rk::split(rk::decode_raw(record, rk::DType::kUInt8), {1, -1});
    rk::Tensor image = rk::transpose(rk::reshape(parts[1], {3, kSide, kSide}), {1, 2, 0});
    if (augment) {
      image = rk::random_crop(rk::image::resize_with_crop_or_pad(image, kSide + 2, kSide + 2), {kSide, kSide, 3});
    }
    return std::pair(rk::image::per_image_standardization(image), rk::reshape(parts[0], {}));
  });
}

rk::Tensor resnet(const rk::Tensor& images, bool training) {
  const auto convolve = [](const rk::Tensor& x, int filters, int size, int stride) {
    return layers::conv2d(x, filters, size,
                          {.strides = stride,
                           .padding = rk::Padding::kSame,
                           .use_bias = false,
                           .kernel_initializer = rk::he_normal_initializer(),
                           .kernel_regularizer = rk::l2_regularizer(1e-4)});
  };
  const auto activate = [&](const rk::Tensor& x) {
    return rk::relu(layers::batch_normalization(x, {.momentum = 0.9, .training = training}));
  };

  rk::Tensor x = convolve(images, 8, 3, 1);
  for (const auto [filters, stride] : {std::pair(8, 1), std::pair(16, 2)}) {
    const rk::Tensor shortcut = stride == 1 ? x : convolve(x, filters, 1, stride);
    x = shortcut + convolve(activate(convolve(activate(x), filters, 3, stride)), filters, 3, 1);
  }
  return layers::dense(layers::global_average_pooling(activate(x)), kClasses);
}

rk::EstimatorSpec model_fn(const rk::Nest& images, const rk::Nest& labels, rk::Mode mode) {
  const rk::Tensor logits = resnet(images, mode == rk::Mode::kTrain), classes = rk::argmax(logits, 1);
  if (mode == rk::Mode::kPredict) return {.predictions = classes};
  const rk::Tensor loss =
      rk::losses::sparse_softmax_cross_entropy(labels, logits) + rk::losses::get_regularization_loss();
  if (mode == rk::Mode::kEval) {
    return {.loss = loss, .eval_metric_ops = {{"accuracy", rk::metrics::accuracy(labels, classes)}}};
  }

  rk::summary::image("pictures", images);
  const rk::Tensor rate = rk::piecewise_constant({80, 120}, {0.1, 0.02, 0.004})(rk::global_step());
  const rk::ControlDependencies with_moving_averages(rk::get_collection(rk::kUpdateOps));
  return {.loss = loss,
          .train_op = rk::Momentum({.learning_rate = rate}).minimize(loss, rk::global_step()),
          .training_hooks = {rk::LoggingTensorHook({{"loss", loss}, {"rate", rate}}, {.every_n_iter = 50})}};
}

int main() {
  draw("train.bin", 960);
  draw("test.bin", 150);
  const rk::Estimator model(model_fn, {.model_dir = "model", .config = {.tf_random_seed = 1}});
  model.train([] { return pictures("train.bin", true).shuffle(960).repeat(5).batch(32); });
  expect("accuracy", model.evaluate([] { return pictures("test.bin", false).batch(50); }).at("accuracy"), 0.95, 1);
}
