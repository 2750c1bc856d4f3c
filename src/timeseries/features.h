#pragma once

#include "timeseries/model.h"
#include "timeseries/parts.h"

namespace reckon::timeseries {

/// A batch of features, checked and scaled. Its values may end before its times do.
struct Batch {
  /// Makes the scales' variables, and in training the `updates` that set them.
  Batch(const Nest& features, Mode mode, const TimeSeriesRecipe& recipe);

  Scale scale;       ///< Of the values.
  Tensor observed;   ///< The values as they came, in float64.
  Steps steps;       ///< With all the times.
  Tensor exogenous;  ///< [B, T, width]. Unset without columns.
  Tensor last;       ///< The time before the values, [B].
  Tensors state;     ///< At that time.
  Tensors updates;
};

/// The placeholders of an export.
ServingInputReceiver receive_series(const TimeSeriesRecipe& recipe);

}  // namespace reckon::timeseries
