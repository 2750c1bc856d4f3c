// The state of a value is its level, its slope, a transient, and the weight of each wave of its seasons:
//
//   value = level + transient + Σ weight · wave(time) + noise
//   level += slope,  transient *= persistence,  and each of them takes a random step
//
// A weight that drifts on a fixed wave is the usual rotating pair of states, seen from the frame that turns with it.
#include <algorithm>
#include <cmath>

#include "base/messages.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"
#include "timeseries/model.h"
#include "timeseries/parts.h"

namespace reckon::timeseries {
namespace {

constexpr int64_t kLevel = 0, kSlope = 1, kTransient = 2, kFirstWave = 3;
constexpr int64_t kMostStates = 512;
constexpr double kLevelAtFirst = 25;  // A variance that leaves it open, as the values are scaled.
constexpr double kLeastVariance = 1e-14;

Tensor precise(const Tensor& x) { return cast(x, DType::kFloat64); }

// Its logarithm is learned, twice as fast as the other variables, since it may have far to go.
Tensor learned_variance(const std::string& name, const Shape& shape, double at_first) {
  const Initializer start = constant_initializer(std::log(at_first) / 2);
  return exp(precise(get_variable(name + "/log_deviation", shape, {.initializer = start})) * 2) + kLeastVariance;
}

class Structural : public Dynamics {
 public:
  Structural(const StructuralEnsembleOptions& options, std::vector<Harmonic> harmonics)
      : width_(options.num_features),
        size_(kFirstWave + 2 * std::ssize(harmonics)),
        harmonics_(std::move(harmonics)),
        noise_(learned_variance("noise", {width_}, 0.05)),
        level_step_(learned_variance("level", {width_}, 1e-3)),
        slope_step_(learned_variance("slope", {width_}, 1e-7)),
        persistence_(zeros({width_}, DType::kFloat64)),
        transient_(persistence_) {
    if (options.transient) {
      persistence_ =
          sigmoid(precise(get_variable("transient/logit", {width_}, {.initializer = zeros_initializer()}))) * 0.98;
      transient_ = learned_variance("transient", {width_}, 0.01);
    }
    if (options.exogenous_update_condition) jump_ = learned_variance("change_point", {width_}, 1);
    steps_ = stack({level_step_, slope_step_, transient_ * (1 - square(persistence_))}, 1);
    at_first_ =
        stack({ones_like(noise_) * kLevelAtFirst, learned_variance("first_slope", {width_}, 1e-3), transient_}, 1);
    if (harmonics_.empty()) return;

    std::vector<int64_t> seasons(harmonics_.size());
    std::ranges::transform(harmonics_, seasons.begin(), &Harmonic::season);
    const Tensor sizes = learned_variance("harmonics", {width_, std::ssize(harmonics_)}, 0.05);
    // A wave drifts in proportion to its size, so that one that is not there adds no doubt.
    const Tensor drifts = learned_variance("seasons", {width_, std::ssize(options.periodicities)}, 1e-4);
    const Tensor wave_steps = sizes * gather(drifts, constant(seasons), {.axis = 1});
    steps_ = concat({steps_, wave_steps, wave_steps}, 1);
    at_first_ = concat({at_first_, sizes, sizes}, 1);
  }

  [[nodiscard]] Tensor effects(const Tensor& times, const Tensor& exogenous) const override {
    const Sizes shape = {dimension(times, 0), dimension(times, 1), width_};
    if (!exogenous.defined()) return zeros(shape);
    const int64_t inputs = exogenous.shape().back();
    const Variable kernel = get_variable("exogenous/kernel", {inputs, width_}, {.initializer = zeros_initializer()});
    return reshape(matmul(reshape(exogenous, {-1, inputs}), kernel), shape);
  }

  [[nodiscard]] Objective objective(const Steps& steps) override {
    const Kalman kalman(*this, steps);
    Tensors carried = prior(dimension(steps.times, 0));
    carried.push_back(zeros({dimension(steps.times, 0), width_, 1, 1}, DType::kFloat64));
    const Tensors last = fold(int64_t{0}, dimension(steps.times, 1), carried, [&](const Tensor& t, const Tensors& now) {
      const Kalman::Step step = kalman(t, now[0], now[1]);
      return Tensors{step.mean, step.covariance, now[2] + step.surprise};
    });
    return {divide_no_nan(reduce_sum(cast(last[2], DType::kFloat32)), reduce_sum(steps.known))};
  }

  [[nodiscard]] Filtered filter(const Steps& steps, const Tensors& state) const override {
    const Kalman kalman(*this, steps);
    const Tensor batch = dimension(steps.times, 0), count = dimension(steps.times, 1);
    const Tensors fresh = prior(batch);
    const Tensor mean = expand_dims(state[0], -1), is_fresh = is_nan(mean);
    const Tensors first = {where(is_fresh, fresh[0], mean), where(is_fresh, fresh[1], state[1])};
    const Tensors last = scan(count, first, [&](const Tensor& t, const Tensors& now) {
      const Kalman::Step step = kalman(t, now[0], now[1]);
      return Tensors{step.mean, step.covariance, cast(stack({step.expected, step.variance}), DType::kFloat32)};
    });
    const Tensors each = unstack(transpose(reshape(last[2], {count, 2, batch, width_}), {1, 2, 0, 3}));
    return {{each[0], as_diagonal(each[1], width_)}, {squeeze(last[0], -1), last[1]}};
  }

  // In closed form: what the state gives h steps on, and the random steps that come between.
  [[nodiscard]] Belief forecast(const Steps& future, const Tensor& last, const Tensors& state) const override {
    const Tensor h = strided_slice(precise(future.times - expand_dims(last, 1)), {kAll, kNewAxis, kAll, kNewAxis});
    const Tensor left = pow(per_value(persistence_), h);
    const Tensor seen = expand_dims(design(future.times), 1);  // [B, 1, T, S]
    const Tensor reach = seen + h * unit(kSlope) + (left - 1) * unit(kTransient);
    const auto total = [](const Tensor& x) { return reduce_sum(x, {3, true}); };
    const Tensor walks = square(seen) * (1 - unit(kTransient)) * expand_dims(steps_, 1);
    Tensor variance = total(matmul(reach, state[1]) * reach) + h * total(walks) +
                      (h - 1) * h * (2 * h - 1) / 6 * per_value(slope_step_) +
                      (1 - square(left)) * per_value(transient_) + per_value(noise_);
    if (jump_.defined()) {
      const Tensor changes = cumsum(precise(future.changes), {.axis = 1});
      variance += strided_slice(changes, {kAll, kNewAxis, kAll, kNewAxis}) * per_value(jump_);
    }
    const auto by_step = [](const Tensor& x) { return cast(transpose(squeeze(x, 3), {0, 2, 1}), DType::kFloat32); };
    return {by_step(total(reach * expand_dims(state[0], 2))), as_diagonal(by_step(variance), width_)};
  }

 private:
  // The filter's step, on a mean of [B, F, S, 1] and a covariance of [B, F, S, S].
  class Kalman {
   public:
    struct Step {
      Tensor mean, covariance;
      Tensor expected, variance, surprise;  // Of the value.
    };

    Kalman(const Structural& model, const Steps& steps)
        : designs_(
              strided_slice(transpose(model.design(steps.times), {1, 0, 2}), {kAll, kAll, kNewAxis, kAll, kNewAxis})),
          values_(by_time(steps.values)),
          known_(by_time(steps.known)),
          transition_(as_diagonal(1 + expand_dims(model.persistence_ - 1, 1) * model.unit(kTransient), model.size_) +
                      expand_dims(model.unit(kLevel), 1) * model.unit(kSlope)),
          step_covariance_(as_diagonal(model.steps_, model.size_)),
          noise_(per_value(model.noise_)) {
      if (!model.jump_.defined()) return;
      changes_ = by_time(expand_dims(steps.changes, -1));
      jump_ = as_diagonal(expand_dims(model.jump_, 1) * model.unit(kLevel), model.size_);
    }

    Step operator()(const Tensor& t, Tensor mean, Tensor covariance) const {
      mean = matmul(transition_, mean);
      covariance = matmul(matmul(transition_, covariance), transition_, {.transpose_b = true}) + step_covariance_;
      if (jump_.defined()) covariance += gather(changes_, t) * jump_;

      const Tensor seen = gather(designs_, t), known = gather(known_, t);
      const Tensor link = matmul(covariance, seen);
      const Tensor expected = reduce_sum(seen * mean, {2, true}),
                   variance = reduce_sum(seen * link, {2, true}) + noise_;
      const Tensor error = gather(values_, t) - expected, gain = link * (known / variance);
      return {mean + gain * error, covariance - matmul(gain, link, {.transpose_b = true}), expected, variance,
              known * surprise(error, variance)};
    }

   private:
    static Tensor by_time(const Tensor& x) {
      return strided_slice(transpose(precise(x), {1, 0, 2}), {kEllipsis, kNewAxis, kNewAxis});
    }

    Tensor designs_, values_, known_, transition_, step_covariance_, noise_, changes_, jump_;
  };

  static Tensor per_value(const Tensor& x) { return reshape(x, {x.shape()[0], 1, 1}); }
  [[nodiscard]] Tensor unit(int64_t state) const { return one_hot(state, size_, {.dtype = DType::kFloat64}); }

  // How much of each state is in the value, [B, T, S].
  [[nodiscard]] Tensor design(const Tensor& times) const {
    const Tensor fixed = expand_dims(ones_like(precise(times)), -1) * constant<double>({1, 0, 1});
    return harmonics_.empty() ? fixed : concat({fixed, waves_at(times, harmonics_)}, -1);
  }

  [[nodiscard]] Tensors prior(const Tensor& batch) const {
    return {zeros({batch, width_, size_, 1}, DType::kFloat64),
            broadcast_to(as_diagonal(at_first_, size_), {batch, width_, size_, size_})};
  }

  int64_t width_;
  int64_t size_;  // S.
  std::vector<Harmonic> harmonics_;
  // These are [F], and all but the persistence are variances.
  Tensor noise_, level_step_, slope_step_, persistence_, transient_, jump_;
  Tensor steps_, at_first_;  // The variances of each state, [F, S].
};

}  // namespace

TimeSeriesRecipe structural_recipe(const StructuralEnsembleOptions& options) {
  expect_within("num_features", options.num_features, 1, 2048);
  expect_within("cycle_num_latent_values", options.cycle_num_latent_values, 1, kMostStates);
  const std::vector<Harmonic> harmonics =
      harmonics_of(options.periodicities, (options.cycle_num_latent_values + 1) / 2);
  const int64_t width = options.num_features, size = kFirstWave + 2 * std::ssize(harmonics);
  if (size > kMostStates) {
    fail("The seasons need {} states, and the most is {}. Lower cycle_num_latent_values.", size, kMostStates);
  }
  return {.num_features = width,
          .columns = options.exogenous_feature_columns,
          .is_change_point = options.exogenous_update_condition,
          .interval = options.interval,
          .optimizer = optimizer_or_adam(options.optimizer, 0.1),
          .state = {{DType::kFloat64, {width, size}}, {DType::kFloat64, {width, size, size}}},
          .build = [=] { return std::make_unique<Structural>(options, harmonics); }};
}

}  // namespace reckon::timeseries
