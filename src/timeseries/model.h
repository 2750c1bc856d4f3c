// What sets the regressors apart. The head (head.h) reads and scales their features, and turns their results into an
// EstimatorSpec. B is the batch, T the steps, and F the values at a step.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "reckon/timeseries/regressors.h"

namespace reckon::timeseries {

inline constexpr int64_t kLongestForecast = 1'000'000;

/// Some steps of each series in a batch.
struct Steps {
  Tensor times;    ///< int64 [B, T].
  Tensor changes;  ///< [B, T]: 1 at a change point. Unset if the model has none.
  Tensor values;   ///< [B, T, F], scaled and without the model's `effects`. Unset for the future.
  Tensor known;    ///< [B, T, F]: 0 where a value is missing, and means nothing.
};

struct Belief {
  Tensor mean;        ///< [B, T, F].
  Tensor covariance;  ///< [B, T, F, F].
};

struct Filtered {
  Belief each;    ///< Of each step, from those before it.
  Tensors state;  ///< After the last.
};

struct Objective {
  Tensor loss;
  Tensors updates;  ///< To run in each step, beside the optimizer.
};

/// The variables of one graph, and what is computed with them. A state that is NaN knows nothing yet.
class Dynamics {
 public:
  virtual ~Dynamics() = default;

  /// The part of the values that follows from each step's time and `exogenous`, [B, T, width] or unset, alone.
  [[nodiscard]] virtual Tensor effects(const Tensor& times, const Tensor& exogenous) const = 0;
  [[nodiscard]] virtual Objective objective(const Steps& steps) = 0;
  [[nodiscard]] virtual Filtered filter(const Steps& steps, const Tensors& state) const = 0;
  /// `last`, [B], is the time of the state.
  [[nodiscard]] virtual Belief forecast(const Steps& future, const Tensor& last, const Tensors& state) const = 0;
};

struct TimeSeriesRecipe {
  int64_t num_features = 1;
  FeatureColumns columns;
  decltype(StructuralEnsembleOptions::exogenous_update_condition) is_change_point;
  double interval = 0;
  Optimizer optimizer;
  Types state;          ///< Without the batch's axis.
  int64_t warm_up = 0;  ///< The first steps of a series, which `evaluate` leaves out.
  std::function<std::unique_ptr<Dynamics>()> build;
};

TimeSeriesRecipe autoregressive_recipe(const ARRegressorOptions& options, int64_t lstm_units);
TimeSeriesRecipe structural_recipe(const StructuralEnsembleOptions& options);

/// The first is the state's time, and the others are the model's own.
std::string state_key(size_t index);

void expect_within(std::string_view option, int64_t value, int64_t least, int64_t most);

}  // namespace reckon::timeseries
