#include "timeseries/parts.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/messages.h"
#include "reckon/nn/optimizers.h"
#include "reckon/nn/schedules.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"
#include "reckon/runtime/control_flow.h"

namespace reckon::timeseries {
namespace {

constexpr int64_t kScalingSteps = 100;
constexpr int64_t kScannedAtOnce = 256;

Tensor identity_matrix(int64_t n, DType dtype) { return one_hot(range(n), n, {.dtype = dtype}); }

}  // namespace

std::vector<Harmonic> harmonics_of(const std::vector<double>& periodicities, int64_t most) {
  std::vector<Harmonic> harmonics;
  for (int64_t season = 0; season < std::ssize(periodicities); ++season) {
    const double period = periodicities[season];
    if (!(period >= 2) || std::isinf(period)) fail("A periodicity is {}, and must be 2 steps or more.", period);
    for (int64_t k = 1; k <= most && 2 * static_cast<double>(k) <= period; ++k) {
      const double frequency = static_cast<double>(k) / period;
      const auto is_same = [&](const Harmonic& other) { return std::abs(other.frequency / frequency - 1) < 1e-9; };
      if (std::ranges::none_of(harmonics, is_same)) harmonics.push_back({frequency, season});
    }
  }
  return harmonics;
}

Tensor waves_at(const Tensor& times, const std::vector<Harmonic>& harmonics) {
  std::vector<double> frequencies(harmonics.size());
  std::ranges::transform(harmonics, frequencies.begin(), &Harmonic::frequency);
  const Tensor turns = expand_dims(cast(times, DType::kFloat64), -1) * constant(frequencies);
  const Tensor angles = (turns - floor(turns)) * (2 * std::numbers::pi);
  return concat({cos(angles), sin(angles)}, -1);
}

Affine::Affine(const std::string& name, int64_t inputs, int64_t outputs, bool starts_at_zero)
    : kernel_(get_variable(name + "/kernel", {inputs, outputs},
                           {.initializer = starts_at_zero ? zeros_initializer() : glorot_uniform_initializer()})),
      bias_(get_variable(name + "/bias", {outputs}, {.initializer = zeros_initializer()})) {}

Tensor Affine::operator()(const Tensor& x) const { return bias_add(matmul(x, kernel_), bias_); }

Tensor Affine::squared_weights() const { return reduce_sum(square(kernel_)); }

Perceptron::Perceptron(const std::string& name, int64_t inputs, const std::vector<int64_t>& hidden, int64_t outputs) {
  for (const int64_t units : hidden) {
    layers_.emplace_back(fmt::format("{}/hidden_{}", name, layers_.size()), std::exchange(inputs, units), units, false);
  }
  layers_.emplace_back(name + "/output", inputs, outputs, true);
}

Tensor Perceptron::operator()(Tensor x) const {
  for (const Affine& layer : layers_) x = &layer == &layers_.back() ? layer(x) : relu(layer(x));
  return x;
}

Tensor Perceptron::squared_weights() const {
  Tensors sums(layers_.size());
  std::ranges::transform(layers_, sums.begin(), &Affine::squared_weights);
  return add_n(sums);
}

Scale::Scale(const std::string& name, int64_t width)
    : stored_(get_variable(name, {3, width}, {DType::kFloat64, zeros_initializer(), VariableRole::kState})),
      sums_(stored_.read()) {}

Tensor Scale::learn(const Tensor& x, const Tensor& known) {
  const Sizes rows = {-1, stored_.shape()[1]};
  const Tensor counts = cast(reshape(known, rows), DType::kFloat64);
  const Tensor entries = cast(reshape(stop_gradient(x), rows), DType::kFloat64) * counts;
  const Tensor sums = reduce_sum(stack({counts, entries, square(entries)}, 1), {0});
  const Tensor is_unset = equal(slice(sums_, 0, 0, 1), 0);
  sums_ = where(is_unset, sums, sums_);
  return stored_.assign_add(sums * cast(logical_or(less(global_step(), kScalingSteps), is_unset), DType::kFloat64));
}

Tensor Scale::mean() const { return divide_no_nan(strided_slice(sums_, {1}), strided_slice(sums_, {0})); }

Tensor Scale::deviation() const {
  const Tensor mean_square = divide_no_nan(strided_slice(sums_, {2}), strided_slice(sums_, {0}));
  const Tensor variance = mean_square - square(mean());
  return sqrt(where(greater(variance, mean_square * 1e-13), variance, ones_like(variance)));
}

Tensors fold(const Tensor& begin, const Tensor& end, const Tensors& carried,
             const std::function<Tensors(const Tensor&, const Tensors&)>& body) {
  Tensors initial = carried;
  initial.push_back(begin);
  std::vector<Shape> shapes;
  for (const Tensor& x : initial) {
    shapes.push_back(x.shape().rank() > 0 ? x.shape().with(0, Shape::kUnknown) : x.shape());
  }
  const auto advance = [&](const Nest& loop) {
    Tensors now = loop.flatten();
    const Tensor i = now.back();
    now.pop_back();
    Tensors next = body(i, now);
    next.push_back(i + 1);
    return Nest(next);
  };
  const auto goes_on = [&](const Nest& loop) { return less(loop.items().back(), end); };
  Tensors last = while_loop(goes_on, advance, initial, {.shape_invariants = shapes}).flatten();
  last.pop_back();
  return last;
}

// Each append copies all that came before, so short runs are gathered first.
Tensors scan(const Tensor& end, Tensors carried, const std::function<Tensors(const Tensor&, const Tensors&)>& body) {
  const auto appending = [](const auto& step) {
    return [&step](const Tensor& i, const Tensors& now) {
      Tensors next = step(i, Tensors(now.begin(), now.end() - 1));
      next.back() = concat({now.back(), reshape(next.back(), {-1})}, 0);
      return next;
    };
  };
  const auto run = [&](const Tensor& index, Tensors now) {
    now.push_back(zeros({0}));
    return fold(index * kScannedAtOnce, minimum((index + 1) * kScannedAtOnce, end), now, appending(body));
  };
  carried.push_back(zeros({0}));
  return fold(int64_t{0}, floor_div(end + (kScannedAtOnce - 1), kScannedAtOnce), carried, appending(run));
}

Tensor surprise(const Tensor& error, const Tensor& variance) {
  return (square(error) / variance + log(variance * (2 * std::numbers::pi))) * 0.5;
}

Tensor weighted_mean(const Tensor& x, const Tensor& weights) {
  return divide_no_nan(reduce_sum(x * weights), reduce_sum(weights));
}

Tensor as_diagonal(const Tensor& x, int64_t n) { return expand_dims(x, -1) * identity_matrix(n, x.dtype()); }
Tensor diagonal_of(const Tensor& x, int64_t n) { return reduce_sum(x * identity_matrix(n, x.dtype()), {-1}); }

// The gradients shrink by orders of magnitude as the variances settle, so Adam must soon forget the first ones.
Optimizer optimizer_or_adam(const std::optional<Optimizer>& chosen, double rate) {
  return chosen ? *chosen : Adam({.learning_rate = inverse_time_decay(rate, 100, 1), .beta_2 = 0.95});
}

}  // namespace reckon::timeseries
