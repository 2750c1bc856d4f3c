// A small convolutional GAN that draws the kind of clothing that it is asked for. It learns from Fashion-MNIST if the
// data folder has that, and otherwise briefly from made-up pictures.
#include <reckon/reckon.h>

#include <fstream>

#include "support/example.h"

namespace rk = reckon;
namespace layers = rk::layers;

constexpr int64_t kSide = 28, kClasses = 10, kNoise = 32, kBatch = 64;

// Pairs of a class and an image, whose pixels are from -1 to 1.
rk::Dataset fashion(const std::string& folder) {
  const auto records = [&](const std::string& name, int64_t size, int64_t header) {
    return rk::fixed_length_record_dataset(folder + name, size, {.header_bytes = header});
  };
  return rk::Dataset::zip(records("/train-labels-idx1-ubyte.gz", 1, 8),
                          records("/train-images-idx3-ubyte.gz", kSide * kSide, 16))
      .map([](const rk::Tensor& label, const rk::Tensor& image) {
        const rk::Tensor pixels = rk::cast(rk::decode_raw(image, rk::DType::kUInt8), rk::DType::kFloat32);
        return std::pair(rk::cast(rk::reshape(rk::decode_raw(label, rk::DType::kUInt8), {}), rk::DType::kInt64),
                         rk::reshape(pixels / 127.5 - 1, {kSide, kSide, 1}));
      });
}

// A bar of any brightness, which lies the lower the higher its class.
rk::Dataset bars() {
  const rk::Tensor classes = rk::floor_mod(rk::range(int64_t{1000}), kClasses);
  const rk::Tensor rows = rk::reshape(rk::range(kSide), {1, kSide, 1, 1}) - rk::reshape(classes, {-1, 1, 1, 1}) * 2;
  const rk::Tensor lit = rk::cast(rk::less(rk::abs(rows - 4), 4), rk::DType::kFloat32) * rk::ones({kSide, 1});
  const rk::Tensor brightness = rk::random_uniform({1000, 1, 1, 1}, {.minval = 1, .maxval = 2, .seed = 1});
  return rk::Dataset::from_tensor_slices({classes, lit * brightness - 1});
}

rk::Tensor generator(const rk::Nest& inputs, rk::Mode mode) {
  const auto normalized = [&](const rk::Tensor& x) {
    return rk::relu(layers::batch_normalization(x, {.momentum = 0.9, .training = mode == rk::Mode::kTrain}));
  };
  rk::Tensor x = rk::concat({inputs.at("noise"), rk::one_hot(inputs.at("class"), kClasses) * 3}, 1);
  x = normalized(rk::reshape(layers::dense(x, int64_t{7} * 7 * 32), {-1, 7, 7, 32}));
  x = normalized(layers::conv2d_transpose(x, 16, 4, {.strides = 2, .padding = rk::Padding::kSame}));
  return rk::tanh(layers::conv2d_transpose(x, 1, 4, {.strides = 2, .padding = rk::Padding::kSame}));
}

// A score for any image, and one for each class, of which the image's own counts.
rk::Tensor discriminator(rk::Tensor x, const rk::Nest& inputs, rk::Mode) {
  for (const int64_t filters : {16, 32}) {
    x = layers::conv2d(x, filters, 4, {.strides = 2, .padding = rk::Padding::kSame, .activation = rk::leaky_relu});
  }
  const rk::Tensor scores = layers::dense(layers::flatten(x), kClasses + 1);
  return rk::reduce_sum(scores * (rk::one_hot(inputs.at("class"), kClasses + 1) + rk::one_hot(kClasses, kClasses + 1)),
                        {1});
}

rk::Nest with_noise(const rk::Tensor& classes) {
  return {{"class", classes}, {"noise", rk::random_normal({rk::dimension(classes, 0), kNoise})}};
}

int main(int argc, char** argv) {
  const std::string folder = std::string(argc > 1 ? argv[1] : "/usr/share/datasets") + "/fashion-mnist";
  const bool is_real = std::filesystem::exists(folder);
  if (!is_real) {
    std::cout << "  There is no " << folder << ", so it draws bars. examples/README.md says how to get it.\n";
  }
  const rk::Dataset pictures = is_real ? fashion(folder) : bars();
  const auto input = [&] {
    return pictures.shuffle(5000).repeat().batch(kBatch).map(
        [](const rk::Tensor& classes, const rk::Tensor& images) { return std::pair(with_noise(classes), images); });
  };

  const int64_t steps = is_real ? 2000 : 150;
  const auto adam = [&] { return rk::Adam({.learning_rate = rk::polynomial_decay(2e-3, steps), .beta_1 = 0.5}); };
  const rk::GANEstimator model({.generator_fn = generator,
                                .discriminator_fn = discriminator,
                                .generator_optimizer = adam(),
                                .discriminator_optimizer = adam()},
                               {"model", {.tf_random_seed = 1}});
  model.train(input, {.max_steps = steps});
  expect("the discriminator's loss, 1.39 if it can only guess",
         model.evaluate(input, {.steps = 10}).at("discriminator_loss"), 0.5, 1.6);

  // Ten rows of pictures from the export, a row for each class.
  rk::set_random_seed(1);
  const rk::Tensor wanted = rk::floor_div(rk::range(kClasses * 16), 16);
  const rk::Nest request = with_noise(wanted);
  const rk::Predictor artist(model.export_saved_model("export", rk::build_raw_serving_input_receiver_fn(request)));
  const rk::Tensor drawn = artist(request).at("output");
  const rk::Tensor sheet = rk::squeeze(rk::gan::image_grid(drawn, kClasses, 16), 0);
  std::ofstream("drawn.png", std::ios::binary)
      << rk::image::encode_png(rk::cast((sheet + 1) * 127.5, rk::DType::kUInt8)).item<std::string>();

  const rk::Nest real = pictures.batch(1000).make_one_shot_iterator().get_next();
  const auto class_means = [](const rk::Tensor& images, const rk::Tensor& classes) {
    return rk::unsorted_segment_sum(images, classes, kClasses) /
           rk::unsorted_segment_sum(rk::ones_like(images), classes, kClasses);
  };
  const auto spread = [&](const rk::Tensor& images, const rk::Tensor& classes) {
    return rk::reduce_mean(rk::abs(images - rk::gather(class_means(images, classes), classes))).item<double>();
  };
  const rk::Tensor distances =
      rk::reduce_sum(rk::square(rk::expand_dims(drawn, 1) - class_means(real.at(1), real.at(0))), {.axis = {2, 3, 4}});
  expect("share that are nearest to the mean picture of their class",
         rk::metrics::accuracy(wanted, rk::argmin(distances, 1)).value.item<double>(), 0.55, 1);
  expect("variety within a class, beside that of real pictures", spread(drawn, wanted) / spread(real.at(1), real.at(0)),
         is_real ? 0.6 : 0.1, 1.5);
}
