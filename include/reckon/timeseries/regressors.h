// The ready-made models of a series. They scale values and numeric exogenous features themselves, by what the first
// 100 batches hold. Constructors throw InvalidArgument for an option that is out of range.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "reckon/columns/feature_column.h"
#include "reckon/estimator/estimator.h"
#include "reckon/nn/optimizer.h"

namespace reckon::timeseries {

enum class ARLoss {
  kNormalLikelihood,  ///< Each step of the output window counts by how well it can be known.
  kSquared,
};

struct ARRegressorOptions {
  std::vector<double> periodicities;  ///< The lengths of the seasons, in steps. They need not be whole.
  int64_t input_window_size = 10;     ///< The steps that it looks back on.
  int64_t output_window_size = 1;     ///< Those that it predicts at once. Later ones build on these.
  int64_t num_features = 1;           ///< The values at each step.
  FeatureColumns exogenous_feature_columns;
  int64_t num_time_buckets = 10;  ///< The most harmonics in the shape of a season.
  ARLoss loss = ARLoss::kNormalLikelihood;
  std::vector<int64_t> hidden_layer_sizes;            ///< Empty: it is linear.
  std::optional<Optimizer> optimizer = std::nullopt;  ///< Unset: Adam, at a falling rate.
  double interval = 0.9;                              ///< The share of values between "lower" and "upper".
};

/// As for ARRegressor.
struct LSTMAutoRegressorOptions {
  std::vector<double> periodicities;
  int64_t input_window_size = 10;
  int64_t output_window_size = 1;
  int64_t num_features = 1;
  FeatureColumns exogenous_feature_columns;
  int64_t num_time_buckets = 10;
  ARLoss loss = ARLoss::kNormalLikelihood;
  int64_t num_units = 32;
  std::optional<Optimizer> optimizer = std::nullopt;
  double interval = 0.9;
};

struct StructuralEnsembleOptions {
  std::vector<double> periodicities;
  int64_t num_features = 1;              ///< Each has a state and variances of its own.
  int64_t cycle_num_latent_values = 12;  ///< The most states of a season: two for each harmonic.
  bool transient = true;                 ///< Whether there is a state for disturbances that die away.
  FeatureColumns exogenous_feature_columns;
  /// From times, [rows], and exogenous features, [rows, 1] or [rows, ...], a bool for each row. Where it is true the
  /// level may jump, by a learned variance: a known change point.
  std::function<Tensor(const Tensor& times, const Nest& features)> exogenous_update_condition;
  std::optional<Optimizer> optimizer = std::nullopt;
  double interval = 0.9;
};

struct TimeSeriesRecipe;

/// What the three have in common. They only construct one, so it can be passed by value.
///
/// `evaluate` predicts each step from those before it. Its metrics are "loss" and "average_loss", the negative log
/// likelihood of a value; "mean_absolute_error"; "root_mean_squared_error"; and "coverage", the share of values within
/// their interval. If the input's shape is known and there is no `eval_distribute`, its `tensors` have the last batch's
/// "observed" values and the keys of `predict`.
///
/// `predict` gives "times", [steps]; "mean", "lower" and "upper", [steps, num_features]; "covariance", [steps,
/// num_features, num_features]; and the state that it started from. Its input has a state, or values for the first of
/// its times, or both. The other times are forecast.
class TimeSeriesRegressor : public Estimator {
 public:
  /// The export takes "times", "values" for the first of them, and the exogenous features. Its signature
  /// "from_state:serving_default" takes a state in place of the values, and "update:serving_default" takes both.
  [[nodiscard]] ServingInputReceiverFn build_raw_serving_input_receiver_fn() const;

 protected:
  TimeSeriesRegressor(std::shared_ptr<const TimeSeriesRecipe> recipe, EstimatorOptions options);

 private:
  std::shared_ptr<const TimeSeriesRecipe> recipe_;
};

/// Takes the seasons and the exogenous effects off the values, and predicts a window of what is left from the one
/// before it.
class ARRegressor : public TimeSeriesRegressor {
 public:
  explicit ARRegressor(const ARRegressorOptions& model, EstimatorOptions options = {});
};

/// The same, with an LSTM that reads the input window and goes on through the output window.
class LSTMAutoRegressor : public TimeSeriesRegressor {
 public:
  explicit LSTMAutoRegressor(const LSTMAutoRegressorOptions& model, EstimatorOptions options = {});
};

/// A level, a trend and seasons that each drift, followed by a Kalman filter. Training learns how fast they drift, and
/// the exogenous effects.
class StructuralEnsembleRegressor : public TimeSeriesRegressor {
 public:
  explicit StructuralEnsembleRegressor(const StructuralEnsembleOptions& model, EstimatorOptions options = {});
};

}  // namespace reckon::timeseries
