// Keyword spotting: sound files named after their word, of differing lengths, go through a C++ spectrogram, a padded
// batch and a small convolutional model. Training warms up, decays, and stops when the evaluations stop improving.
// The best model is exported on the way, and then listens to some clips.
#include <reckon/reckon.h>

#include <complex>
#include <fstream>
#include <numbers>
#include <random>

#include "support/example.h"

namespace rk = reckon;
using std::numbers::pi;

constexpr int kFrame = 32, kBands = 16, kMostSteps = 3000;
const std::vector<std::string> kWords = {"down", "left", "right", "up"};

// Writes FOLDER/WORD_N.pcm, in 16-bit samples. Each word is a tone of its own, in loud noise.
void record(const std::string& folder, int count) {
  std::filesystem::create_directory(folder);
  std::mt19937 random(count);
  std::normal_distribution<double> noise(0, 1.5);
  for (int i = 0; i < count; ++i) {
    std::ofstream file(folder + '/' + kWords[i % 4] + '_' + std::to_string(i) + ".pcm", std::ios::binary);
    for (int t = 0; t < kFrame * (6 + i % 7); ++t) {
      const auto sample =
          static_cast<int16_t>(2000 * (std::sin(2 * pi * (2 + 3 * (i % 4)) * t / kFrame) + noise(random)));
      file.write(reinterpret_cast<const char*>(&sample), sizeof sample);
    }
  }
}

// [frames, bands]. Any C++ will do in a host function.
rk::Tensor spectrogram(const rk::Tensor& path) {
  std::ifstream file(path.item<std::string>(), std::ios::binary);
  std::vector<float> strengths;
  for (std::array<int16_t, kFrame> frame{}; file.read(reinterpret_cast<char*>(frame.data()), sizeof frame);) {
    for (int band = 0; band < kBands; ++band) {
      std::complex<double> sum;
      for (int t = 0; t < kFrame; ++t) sum += std::polar(1.0, -2 * pi * band * t / kFrame) * (frame.at(t) / 32768.0);
      strengths.push_back(static_cast<float>(std::abs(sum)));
    }
  }
  return rk::reshape(rk::constant(strengths), {-1, kBands});
}

rk::Dataset clips(const std::string& folder, std::optional<int64_t> epochs) {
  const auto load = [](const rk::Tensor& path) {
    const rk::Tensor word = rk::regex_replace(path, R"(.*/(\w+)_\d+\.pcm)", R"(\1)");
    return std::pair(rk::host_function(spectrogram, path, {rk::DType::kFloat32, {-1, kBands}}), word);
  };
  return rk::Dataset::list_files(folder + "/*.pcm")
      .repeat(epochs)
      .map(load, {.num_parallel_calls = rk::kAutotune})
      .padded_batch(16);
}

class Spotter : public rk::Model {
  rk::Tensor call(const rk::Tensor& sound, bool /*training*/) override {
    return words_(dropout_(rk::layers::global_max_pooling(listen_(sound))));
  }

  rk::layers::Conv1D listen_{24, 5, {.activation = rk::relu}};
  rk::layers::Dropout dropout_{0.2};
  rk::layers::Dense words_{std::ssize(kWords)};
};

rk::EstimatorSpec model_fn(const rk::Nest& sound, const rk::Nest& words, rk::Mode mode) {
  const rk::Tensor logits = Spotter()(sound, /*training=*/mode == rk::Mode::kTrain);
  const rk::Adam optimizer({.learning_rate = rk::warm_up(20, rk::polynomial_decay(0.02, kMostSteps))});
  return rk::MultiClassHead(std::ssize(kWords), {.label_vocabulary = kWords})
      .create_estimator_spec(sound, mode, logits, words, {.optimizer = optimizer});
}

// A host function cannot be exported, so callers send spectrograms, of any length.
rk::ServingInputReceiver receive_sound() {
  const rk::Tensor sound = rk::placeholder(rk::DType::kFloat32, {-1, -1, kBands});
  return {.features = sound, .receiver_tensors = {{"sound", sound}}};
}

int main() {
  record("train", 200);
  record("test", 80);
  const rk::Estimator model(model_fn, {.model_dir = "model", .config = {.tf_random_seed = 1}});
  const auto patience = rk::stop_if_no_improvement_hook(model, "accuracy", /*patience=*/3);
  const rk::EvaluateResult scores =
      rk::train_and_evaluate(
          model,
          {.input_fn = [] { return clips("train", std::nullopt); }, .max_steps = kMostSteps, .hooks = {patience}},
          {.input_fn = [] { return clips("test", 1); },
           .exporters = rk::BestExporter("best", receive_sound, {.exports_to_keep = 2}),
           .every_steps = 40})
          .evaluation;
  expect("accuracy", scores.at("accuracy"), 0.9, 1);
  expect("stopped early, at step", scores.at("global_step"), 160, kMostSteps / 2.0);

  const rk::Predictor best("model/export/best");
  const rk::Nest batch = *clips("test", 1).begin();
  const rk::Tensor heard = rk::squeeze(best({{"sound", batch.at(0)}}).at("classes"));
  const rk::Tensor hits = rk::cast(rk::equal(heard, batch.at(1)), rk::DType::kInt32);
  expect("of 16 clips, the export knows", rk::reduce_sum(hits).item<double>(), 14, 16);
}
