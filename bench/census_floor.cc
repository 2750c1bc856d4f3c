// The training step of the census Wide & Deep job, written by hand on the kernels: no graph, and no input but ids that
// are already in memory. It is the floor for the engine's step time. Prints one JSON object.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/denormals.h"
#include "base/random.h"
#include "kernels/bags.h"
#include "kernels/matmul.h"
#include "kernels/update.h"

namespace reckon::kernels {
namespace {

constexpr int64_t kBatch = 40;
constexpr int64_t kBatchesInMemory = 800;
constexpr int64_t kSteps = 16'000;

// The linear model reads all the categorical columns. The first four are the network's indicators too, and the fifth,
// the occupation, has an embedding.
constexpr std::array<int64_t, 8> kBuckets{16, 7, 6, 9, 1000, 11, 1000, 1000};
constexpr std::array<int64_t, 8> kBucketsInUse{16, 7, 6, 9, 15, 11, 200, 800};
constexpr size_t kIndicators = 4;
constexpr size_t kOccupation = 4;
constexpr int64_t kNumbers = 5;
constexpr int64_t kEmbeddingWidth = 8;
constexpr std::array<int64_t, 6> kWidths{51, 100, 75, 50, 25, 1};
constexpr int64_t kEmbeddingColumn = kWidths.front() - kEmbeddingWidth;

struct Optimizer {
  Rule rule;
  float learning_rate;
};

constexpr Optimizer kLinearOptimizer{Ftrl{.learning_rate_power = -0.5F}, 0.1F};
constexpr Optimizer kDeepOptimizer{Adagrad{.epsilon = 1e-7F}, 0.01F};

using Ids = std::array<int64_t, kBatch>;

struct Batch {
  std::array<std::array<float, kNumbers>, kBatch> numbers;
  std::array<Ids, kBuckets.size()> ids;
  std::array<float, kBatch> labels;
};

float centered(const RandomStream& random, uint64_t i) { return 2 * random.uniform(i) - 1; }

/// An example is positive if one of its numbers and a hidden score for each of its ids add up to more than 0.
Batch make_batch(uint64_t index) {
  const RandomStream scores(1);
  const RandomStream random = RandomStream(2).fork(index);
  uint64_t draw = 0;
  Batch batch{};
  for (int64_t i = 0; i < kBatch; ++i) {
    for (float& number : batch.numbers[i]) number = centered(random, draw++);
    float score = batch.numbers[i][0];
    for (size_t column = 0; column < kBuckets.size(); ++column) {
      const uint64_t id = random.below(draw++, kBucketsInUse[column]);
      batch.ids[column][i] = static_cast<int64_t>(id);
      score += centered(scores.fork(column), id);
    }
    batch.labels[i] = score > 0 ? 1 : 0;
  }
  return batch;
}

/// A matrix that owns its elements.
class Array : public Matrix {
 public:
  Array(int64_t height, int64_t width, float value = 0)
      : Matrix{nullptr, height, width}, elements_(height * width, value) {
    data = elements_.data();
  }
  Array(Array&&) = default;

  [[nodiscard]] std::span<float> elements() { return elements_; }

 private:
  std::vector<float> elements_;
};

struct Variable {
  Optimizer optimizer;
  Array weights;
  Array accumulator{weights.rows, weights.cols, 0.1F};
  Array linear{weights.rows, weights.cols};
  Array gradient{weights.rows, weights.cols};

  void randomize(const RandomStream& random) {
    const float limit = std::sqrt(6 / static_cast<float>(weights.rows + weights.cols));
    for (uint64_t i = 0; float& weight : weights.elements()) weight = limit * centered(random, i++);
  }

  [[nodiscard]] Trainable trainable() const { return {weights.data, {accumulator.data, linear.data}}; }
  void update() { apply_dense(optimizer.rule, optimizer.learning_rate, trainable(), gradient.elements()); }
};

/// A variable that is read and updated by rows, one for each example.
class Table : public Variable {
 public:
  Table(const Optimizer& rule, int64_t rows, int64_t width) : Variable{rule, {rows, width}}, place_of_row_(rows, -1) {
    std::iota(splits_.begin(), splits_.end(), 0);
    ones_.fill(1);
  }

  void look_up(const Ids& ids, Matrix out, bool accumulate) const {
    sum_bags(weights, {ids, splits_, ones_}, out, accumulate);
  }

  /// The gradients of a repeated id are summed, and applied once.
  void update_rows(const Ids& ids, ConstMatrix upstream) {
    Ids distinct, places;
    int64_t count = 0;
    for (int64_t i = 0; i < kBatch; ++i) {
      int64_t& place = place_of_row_[ids[i]];
      const bool is_new = place < 0;
      distinct[count] = ids[i];
      places[i] = place = is_new ? count : place;
      count += is_new;
    }
    for (const int64_t id : ids) place_of_row_[id] = -1;

    std::fill_n(gradient.data, count * gradient.cols, 0);
    scatter_bags(upstream, {places, splits_, ones_}, gradient);
    apply_rows(optimizer.rule, optimizer.learning_rate, trainable(), weights.cols, std::span(distinct).first(count),
               gradient.data);
  }

 private:
  std::vector<int64_t> place_of_row_;
  std::array<int64_t, kBatch + 1> splits_;
  std::array<float, kBatch> ones_;
};

struct Layer {
  Variable kernel;
  Variable bias{kDeepOptimizer, {1, kernel.weights.cols}};
  Array output{kBatch, kernel.weights.cols};
  Array upstream{kBatch, kernel.weights.cols};
};

class WideAndDeep {
 public:
  WideAndDeep() {
    const RandomStream random(3);
    for (const int64_t buckets : kBuckets) linear_.emplace_back(kLinearOptimizer, buckets, 1);
    embedding_.randomize(random);
    for (size_t i = 1; i < kWidths.size(); ++i) {
      layers_.push_back({.kernel = {kDeepOptimizer, {kWidths[i - 1], kWidths[i]}}});
      layers_.back().kernel.randomize(random.fork(i));
    }
  }

  /// Returns the batch's mean loss.
  float train(const Batch& batch) {
    fill_input(batch);
    forward(batch);
    const float loss = sigmoid_loss(batch);
    update_linear(batch);
    update_deep(batch);
    return loss;
  }

 private:
  [[nodiscard]] ConstMatrix input_of(size_t layer) const { return layer == 0 ? input_ : layers_[layer - 1].output; }

  void fill_input(const Batch& batch) {
    std::ranges::fill(input_.elements(), 0);
    for (int64_t i = 0; i < kBatch; ++i) {
      float* indicator = std::ranges::copy(batch.numbers[i], input_.row(i)).out;
      for (size_t column = 0; column < kIndicators; indicator += kBuckets[column++]) {
        indicator[batch.ids[column][i]] = 1;
      }
    }
    embedding_.look_up(batch.ids[kOccupation], input_.columns(kEmbeddingColumn, kEmbeddingWidth), /*accumulate=*/false);
  }

  void forward(const Batch& batch) {
    for (size_t i = 0; i < layers_.size(); ++i) {
      const Layer& layer = layers_[i];
      const bool is_hidden = i + 1 < layers_.size();
      matmul({.a = input_of(i), .b = layer.kernel.weights, .bias = layer.bias.weights.data, .relu = is_hidden},
             layer.output);
    }
    for (size_t column = 0; column < kBuckets.size(); ++column) {
      linear_[column].look_up(batch.ids[column], layers_.back().output, /*accumulate=*/true);
    }
  }

  /// Leaves the loss's gradient in the last layer.
  float sigmoid_loss(const Batch& batch) {
    const Layer& last = layers_.back();
    float total = 0;
    for (int64_t i = 0; i < kBatch; ++i) {
      const float logit = last.output.data[i] + *linear_bias_.weights.data;
      const float odds = std::exp(-std::abs(logit));  // Of the less likely class, so it cannot overflow.
      total += std::max(logit, 0.0F) - logit * batch.labels[i] + std::log1p(odds);
      last.upstream.data[i] = ((logit > 0 ? 1 : odds) / (1 + odds) - batch.labels[i]) / kBatch;
    }
    return total / kBatch;
  }

  void update_linear(const Batch& batch) {
    const ConstMatrix upstream = layers_.back().upstream;
    for (size_t column = 0; column < kBuckets.size(); ++column) {
      linear_[column].update_rows(batch.ids[column], upstream);
    }
    sum_rows(upstream, linear_bias_.gradient.data);
    linear_bias_.update();
  }

  void update_deep(const Batch& batch) {
    for (size_t i = layers_.size(); i-- > 0;) {
      auto& [kernel, bias, output, upstream] = layers_[i];
      if (i > 0) {
        matmul({.a = upstream, .b = kernel.weights, .transpose_b = true, .mask = input_of(i)}, layers_[i - 1].upstream);
      } else {  // Of the input, only the embedding needs a gradient.
        const Matrix embedded_rows = kernel.weights.row_range(kEmbeddingColumn, kEmbeddingWidth);
        matmul({.a = upstream, .b = embedded_rows, .transpose_b = true}, embedding_upstream_);
      }
      matmul({.a = input_of(i), .b = upstream, .transpose_a = true}, kernel.gradient);
      sum_rows(upstream, bias.gradient.data);
      kernel.update();
      bias.update();
    }
    embedding_.update_rows(batch.ids[kOccupation], embedding_upstream_);
  }

  std::vector<Table> linear_;
  Variable linear_bias_{kLinearOptimizer, {1, 1}};
  Table embedding_{kDeepOptimizer, kBuckets[kOccupation], kEmbeddingWidth};
  Array embedding_upstream_{kBatch, kEmbeddingWidth};
  Array input_{kBatch, kWidths.front()};
  std::vector<Layer> layers_;
};

int run() {
  const FlushDenormals flush;
  std::vector<Batch> batches;
  batches.reserve(kBatchesInMemory);
  for (int64_t i = 0; i < kBatchesInMemory; ++i) batches.push_back(make_batch(i));
  WideAndDeep model;
  std::vector<float> losses(kSteps);

  const auto start = std::chrono::steady_clock::now();
  for (int64_t step = 0; step < kSteps; ++step) losses[step] = model.train(batches[step % kBatchesInMemory]);
  const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;

  constexpr int kWindow = 100;
  const double first = std::reduce(losses.begin(), losses.begin() + kWindow) / kWindow;
  const double last = std::reduce(losses.end() - kWindow, losses.end()) / kWindow;
  if (!(last < first / 2)) {
    fmt::print(stderr, "The model did not learn: the loss went from {:.4f} to {:.4f}.\n", first, last);
    return 1;
  }
  const double step_us = elapsed.count() / kSteps;
  fmt::print("{{\"examples_per_sec\": {:.0f}, \"step_us\": {:.2f}}}\n", kBatch * 1e6 / step_us, step_us);
  return 0;
}

}  // namespace
}  // namespace reckon::kernels

int main() { return reckon::kernels::run(); }
