#include "timeseries/head.h"

#include <numbers>

#include "base/messages.h"
#include "reckon/graph/graph.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/array.h"
#include "reckon/ops/control.h"
#include "reckon/ops/debugging.h"
#include "reckon/ops/math.h"
#include "reckon/ops/special.h"
#include "reckon/timeseries/readers.h"
#include "timeseries/features.h"

namespace reckon::timeseries {
namespace {

// How many standard deviations on each side of the mean hold that share of a normal distribution.
double reach_of(double interval) {
  const EagerScope eagerly;
  return std::numbers::sqrt2 * erfinv(constant<double>({interval})).item<double>();
}

Tensor steps_before(const Tensor& x, const Tensor& count) {
  return x.defined() ? gather(x, range(count), {.axis = 1}) : x;
}
Tensor steps_from(const Tensor& x, const Tensor& first) {
  return x.defined() ? gather(x, range(first, dimension(x, 1), int64_t{1}), {.axis = 1}) : x;
}

// A metric whose value is that of the last batch.
Metric kept_from_last_batch(const std::string& key, const Tensor& x, const Shape& shape) {
  const auto independent = ControlDependencies::none();
  const Variable kept(zeros(shape, x.dtype()), {.name = "evaluation/" + key, .role = VariableRole::kLocal});
  return {kept.read(), kept.assign(ensure_shape(x, shape))};
}

class SeriesHead {
 public:
  SeriesHead(const Nest& features, Mode mode, const TimeSeriesRecipe& recipe)
      : recipe_(recipe),
        batch_(features, mode, recipe),
        model_(recipe.build()),
        count_(dimension(batch_.observed, 1)),
        effects_(model_->effects(batch_.steps.times, batch_.exogenous)),
        past_(batch_.steps) {
    if (mode != Mode::kPredict) {
      past_.values -= effects_;
      return;
    }
    past_.times = steps_before(past_.times, count_);
    past_.changes = steps_before(past_.changes, count_);
    past_.values -= steps_before(effects_, count_);
  }

  [[nodiscard]] Objective objective() {
    Objective objective = model_->objective(past_);
    objective.updates.insert(objective.updates.end(), batch_.updates.begin(), batch_.updates.end());
    return objective;
  }

  [[nodiscard]] EstimatorSpec evaluation(bool keeps_series) const {
    const Filtered filtered = model_->filter(past_, batch_.state);
    const ControlDependencies checked({assert_true(
        greater(count_, recipe_.warm_up),
        {"The series has ", count_,
         fmt::format(
             " steps, and to evaluate needs more than input_window_size, {}. Lower that, or use a longer series.",
             recipe_.warm_up)})});
    const auto scored = [&](const Tensor& x) { return strided_slice(x, {kAll, Range{recipe_.warm_up}}); };
    Nest results =
        unscaled(scored(past_.times), {scored(filtered.each.mean + effects_), scored(filtered.each.covariance)});
    results.set("observed", cast(scored(batch_.observed), DType::kFloat32));

    const Tensor known = scored(past_.known), deviation = cast(batch_.scale.deviation(), DType::kFloat32);
    const Tensor errors = scored(past_.values - filtered.each.mean);
    const Tensor variance = diagonal_of(scored(filtered.each.covariance), recipe_.num_features);
    const Tensor losses = surprise(errors, variance) + log(deviation), misses = errors * deviation;
    const Tensor is_covered = less_equal(abs(errors), sqrt(variance) * reach_of(recipe_.interval));
    EstimatorSpec spec{.predictions = results,
                       .loss = weighted_mean(losses, known),
                       .eval_metric_ops = {{"average_loss", metrics::mean(losses, {known})},
                                           {"coverage", metrics::mean(cast(is_covered, DType::kFloat32), {known})},
                                           {"mean_absolute_error", metrics::mean(abs(misses), {known})},
                                           {"root_mean_squared_error",
                                            metrics::root_mean_squared_error(zeros_like(misses), misses, {known})}}};

    const Shape& sizes = past_.times.shape();
    if (!keeps_series || !sizes.is_fully_defined()) return spec;
    const Shape leading = {sizes[0], std::max<int64_t>(sizes[1] - recipe_.warm_up, 0)};
    for (const std::string& key : results.keys()) {
      const Tensor& x = results.at(key).tensor();
      spec.eval_metric_ops[key] = kept_from_last_batch(key, x, leading.concatenate(x.shape().slice(2)));
    }
    for (size_t i = 0; const Tensor& x : whole_state(filtered)) {
      const std::string key = state_key(i++);
      spec.eval_metric_ops[key] = kept_from_last_batch(key, x, x.shape().with(0, sizes[0]));
    }
    return spec;
  }

  [[nodiscard]] Nest forecast() const {
    const Filtered filtered = model_->filter(past_, batch_.state);
    const Tensors state = whole_state(filtered);
    const Steps future{steps_from(batch_.steps.times, count_), steps_from(batch_.steps.changes, count_)};
    const Belief belief = model_->forecast(future, state[0], filtered.state);
    Nest results = unscaled(future.times, {belief.mean + steps_from(effects_, count_), belief.covariance});
    for (size_t i = 0; i < state.size(); ++i) results.set(state_key(i), state[i]);
    return results;
  }

 private:
  [[nodiscard]] Tensors whole_state(const Filtered& filtered) const {
    Tensors state = {batch_.last + count_};
    state.insert(state.end(), filtered.state.begin(), filtered.state.end());
    return state;
  }

  [[nodiscard]] Nest unscaled(const Tensor& times, const Belief& belief) const {
    const Tensor deviation = batch_.scale.deviation();
    const Tensor mean = cast(belief.mean, DType::kFloat64) * deviation + batch_.scale.mean();
    const Tensor covariance = cast(belief.covariance, DType::kFloat64) * deviation * expand_dims(deviation, 1);
    const Tensor reach = sqrt(diagonal_of(covariance, recipe_.num_features)) * reach_of(recipe_.interval);
    const auto result = [](const Tensor& x) { return cast(x, DType::kFloat32); };
    return {{kTimes, times},
            {"mean", result(mean)},
            {"covariance", result(covariance)},
            {"lower", result(mean - reach)},
            {"upper", result(mean + reach)}};
  }

  const TimeSeriesRecipe& recipe_;
  Batch batch_;
  std::unique_ptr<Dynamics> model_;
  Tensor count_;  // Of the steps that have values.
  Tensor effects_;
  Steps past_;
};

}  // namespace

EstimatorSpec series_spec(const Nest& features, Mode mode, const RunConfig& config, const TimeSeriesRecipe& recipe) {
  const Variable step = global_step();
  Objective objective;
  {
    const VariableScope scope("timeseries");
    SeriesHead head(features, mode, recipe);
    if (mode == Mode::kPredict) return {.predictions = head.forecast()};
    if (mode == Mode::kEval) return head.evaluation(/*keeps_series=*/config.eval_distribute == nullptr);
    objective = head.objective();
  }
  objective.updates.push_back(recipe.optimizer.minimize(objective.loss, step));
  return {.loss = objective.loss, .train_op = group(objective.updates)};
}

}  // namespace reckon::timeseries
