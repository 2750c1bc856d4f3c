// Input functions for the regressors. A batch is a map of kTimes, [batch, steps]; kValues, [batch, steps,
// num_features]; and the exogenous features, [batch, steps, ...]. An input function of your own may give the same, with
// times that rise by 1 and NaN for missing values.
#pragma once

#include <cstdint>
#include <optional>

#include "reckon/estimator/estimator.h"
#include "reckon/timeseries/readers.h"

namespace reckon::timeseries {

struct RandomWindowOptions {
  int64_t window_size = 32;  ///< For an autoregressive model, at least its two windows together.
  int64_t batch_size = 16;
  std::optional<uint64_t> shuffle_seed = std::nullopt;  ///< Unset: follows from the session's seed.
};

/// Batches of stretches of the series: for ever in training, and otherwise until each has come once.
class RandomWindowInputFn {
 public:
  /// Throws InvalidArgument if the series is shorter than a window.
  explicit RandomWindowInputFn(TimeSeriesReader reader, const RandomWindowOptions& options = {});
  Dataset operator()(Mode mode) const;

 private:
  TimeSeriesReader reader_;
  RandomWindowOptions options_;
};

/// The series as a batch of one: for ever in training, and otherwise once.
class WholeDatasetInputFn {
 public:
  explicit WholeDatasetInputFn(TimeSeriesReader reader) : reader_(std::move(reader)) {}
  Dataset operator()(Mode mode) const;

 private:
  TimeSeriesReader reader_;
};

struct ContinuationOptions {
  /// Set one of these two.
  std::optional<int64_t> steps = std::nullopt;  ///< To forecast, from the end of the data.
  Tensor times;                                 ///< Rising steps after that end, [count] or [batch, count].
  /// A map with each feature that the model reads, at those times: [count], or [batch, count, ...].
  Nest exogenous_features;
};

/// The features from which a model, or its export, goes on. `from` has the state at the end of some data, as what
/// either gave for that data has: "model_state_00", "model_state_01" and so on.
Nest continuation_features(const Nest& from, const ContinuationOptions& options);

/// For `predict`, to go on from the series that was evaluated.
InputFn predict_continuation_input_fn(const EvaluateResult& evaluation, const ContinuationOptions& options);

}  // namespace reckon::timeseries
