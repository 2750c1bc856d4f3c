// What the models are made of.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "reckon/nn/optimizer.h"
#include "reckon/ops/variable.h"

namespace reckon::timeseries {

/// A sine wave in the shape of a season.
struct Harmonic {
  double frequency;
  int64_t season;  ///< Its place among the periodicities.
};
/// Up to `most` for each season, without those that an earlier season has.
std::vector<Harmonic> harmonics_of(const std::vector<double>& periodicities, int64_t most);
/// Adds a last axis to `times`, with the cosine of each harmonic and then the sine of each, as float64.
Tensor waves_at(const Tensor& times, const std::vector<Harmonic>& harmonics);

/// A dense layer that may be called several times, also within a loop.
class Affine {
 public:
  Affine(const std::string& name, int64_t inputs, int64_t outputs, bool starts_at_zero);
  /// Of [rows, inputs].
  Tensor operator()(const Tensor& x) const;
  [[nodiscard]] Tensor squared_weights() const;

 private:
  Variable kernel_;
  Variable bias_;
};

/// Layers of ReLUs, and then one that starts at zero.
class Perceptron {
 public:
  Perceptron(const std::string& name, int64_t inputs, const std::vector<int64_t>& hidden, int64_t outputs);
  Tensor operator()(Tensor x) const;
  [[nodiscard]] Tensor squared_weights() const;

 private:
  std::vector<Affine> layers_;
};

/// The mean and the standard deviation of each entry of a last axis, over the first batches of training.
class Scale {
 public:
  Scale(const std::string& name, int64_t width);
  /// Returns the op that takes in the entries of `x` that are `known`. In the first step, they alone set the scale.
  Tensor learn(const Tensor& x, const Tensor& known);
  /// Both are float64 [width]. The deviation of a constant is 1.
  [[nodiscard]] Tensor mean() const;
  [[nodiscard]] Tensor deviation() const;

 private:
  Variable stored_;
  Tensor sums_;  // Of the 0th, 1st and 2nd powers.
};

/// `carried = body(i, carried)` for each i from `begin` up to `end`. A first axis may change its size.
Tensors fold(const Tensor& begin, const Tensor& end, const Tensors& carried,
             const std::function<Tensors(const Tensor& i, const Tensors& carried)>& body);
/// The same from 0, for a body that gives one more tensor, of float32. The last result has those, flat and end to end.
Tensors scan(const Tensor& end, Tensors carried,
             const std::function<Tensors(const Tensor& i, const Tensors& carried)>& body);

/// The negative log density of a normal error.
Tensor surprise(const Tensor& error, const Tensor& variance);
Tensor weighted_mean(const Tensor& x, const Tensor& weights);
/// From [..., n] to [..., n, n].
Tensor as_diagonal(const Tensor& x, int64_t n);
/// And back.
Tensor diagonal_of(const Tensor& x, int64_t n);

/// `chosen`, or else Adam at a rate that starts at `rate`, and has halved after 100 steps.
Optimizer optimizer_or_adam(const std::optional<Optimizer>& chosen, double rate);

}  // namespace reckon::timeseries
